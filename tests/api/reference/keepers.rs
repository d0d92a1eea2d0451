//! Files as keepers save them, and real herds beside a tabular matrix, gene dropping and a linear programme.

use std::collections::HashMap;

use microlp::{ComparisonOp, OptimizationDirection, Problem};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use serde_json::{Value, json};
use support::{Database, Json, all, reference_data, reference_rows};

tests!(
    every_awkward_file_is_read_rightly_or_explained,
    real_herds_have_their_diversity_and_their_best_pairings
);

/// These can only be explained: their text is in a code page that nobody has named, or they hold no table.
const UNREADABLE: [&str; 4] =
    ["windows-1251.csv", "shift-jis.csv", "family-tree.ged", "formulas-no-value.xlsx"];

fn every_awkward_file_is_read_rightly_or_explained(database: &Database) {
    let folder = reference_data().unwrap().join("pedigree/awkward");
    let cases: Value = serde_json::from_slice(&std::fs::read(folder.join("expected.json")).unwrap()).unwrap();
    let server = database.serve();
    for case in all(&cases) {
        let file = case.text("file");
        let path = folder.join(&file);
        let flags = all(&case["args"]);
        let arguments = ["import", path.to_str().unwrap(), "--stable", &file]
            .into_iter()
            .chain(flags.iter().map(|flag| flag.as_str().unwrap()));
        let (code, _, message) = database.run(&Vec::from_iter(arguments));
        if UNREADABLE.contains(&file.as_str()) {
            let message = message.replace(&file, "");
            assert!(
                all(&case["may_refuse"]).iter().any(|word| message.contains(word.as_str().unwrap())),
                "{file}: {message}"
            );
            continue;
        }
        assert_eq!(code, 0, "{file}: {message}");
        let fields = "tag sire { tag } dam { tag } inbreeding status sex born level plus";
        let animals = all(&server
            .ask(&format!(r#"{{ stable(id: "{file}") {{ animals {{ nodes {{ {fields} }} }} }} }}"#))
            .at("animals.nodes"));
        assert_eq!(animals.len(), case["count"], "{file}");
        if let Some(expected) = case.get("inbreedings") {
            let mut ours =
                Vec::from_iter(animals.iter().map(|animal| animal["inbreeding"].as_f64().unwrap()));
            ours.sort_by(f64::total_cmp);
            assert_eq!(&json!(ours), expected, "{file}");
        }
        for (tag, expected) in case["animals"].as_object().into_iter().flatten() {
            let animal = animals
                .iter()
                .find(|animal| animal["tag"] == **tag)
                .unwrap_or_else(|| panic!("{file} lacks {tag}"));
            for (fact, value) in expected.as_object().unwrap() {
                let ours = match fact.as_str() {
                    "sire" | "dam" => animal[fact]["tag"].clone(),
                    "active" => (animal["status"] == "ACTIVE").into(),
                    _ => animal[fact].clone(),
                };
                assert_eq!(
                    ours.to_string().to_lowercase(),
                    value.to_string().to_lowercase(),
                    "{file}: the {fact} of {tag}"
                );
            }
        }
    }
}

/// A pedigree whose parents come first, with the textbook's table of kinships.
struct Tabular {
    tags: Vec<String>,
    parents: Vec<[Option<usize>; 2]>,
    /// The lower triangle.
    rows: Vec<Vec<f64>>,
}

impl Tabular {
    fn new(file: &str) -> Self {
        let records = reference_rows(file);
        let tags = Vec::from_iter(records.iter().map(|row| row["id"].clone()));
        let positions: HashMap<&String, usize> = tags.iter().zip(0..).collect();
        let parents = Vec::from_iter(
            records.iter().map(|row| ["sire", "dam"].map(|role| positions.get(&row[role]).copied())),
        );
        let mut table = Self { tags: tags.clone(), parents: parents.clone(), rows: Vec::new() };
        for (animal, [sire, dam]) in parents.into_iter().enumerate() {
            let of = |a: Option<usize>, b: Option<usize>| a.zip(b).map_or(0.0, |(a, b)| table.kinship(a, b));
            let with_older = (0..animal).map(|older| (of(sire, Some(older)) + of(dam, Some(older))) / 2.0);
            let row = with_older.chain([(1.0 + of(sire, dam)) / 2.0]).collect();
            table.rows.push(row);
        }
        table
    }

    fn kinship(&self, a: usize, b: usize) -> f64 {
        self.rows[a.max(b)][a.min(b)]
    }

    /// By founder, the mean share of the herd's genes over many drops, and the mean gene diversity.
    fn drop_genes(&self, drops: usize) -> (Vec<f64>, f64) {
        let size = self.tags.len();
        let mut random = ChaCha8Rng::seed_from_u64(1);
        let (mut shares, mut diversity) = (vec![0.0; size], 0.0);
        for _ in 0..drops {
            let mut genes: Vec<[usize; 2]> = Vec::new();
            for (animal, parents) in self.parents.iter().enumerate() {
                genes.push([0, 1].map(|side| {
                    parents[side]
                        .map_or(2 * animal + side, |parent| genes[parent][random.next_u32() as usize % 2])
                }));
            }
            let mut frequencies = vec![0.0; 2 * size];
            genes.iter().flatten().for_each(|&gene| frequencies[gene] += 0.5 / size as f64);
            frequencies
                .iter()
                .enumerate()
                .for_each(|(gene, frequency)| shares[gene / 2] += frequency / drops as f64);
            diversity +=
                (1.0 - frequencies.iter().map(|frequency| frequency * frequency).sum::<f64>()) / drops as f64;
        }
        (shares, diversity)
    }

    /// The most dams that can be served and their least sum of kinships. The constraints make every corner whole.
    fn best_pairings(&self, sires: &[usize], dams: &[usize], most: usize, ceiling: f64) -> (usize, f64) {
        let mut problem = Problem::new(OptimizationDirection::Minimize);
        let pairs = sires.iter().flat_map(|&sire| dams.iter().map(move |&dam| [sire, dam]));
        let pairs = pairs.filter(|&[sire, dam]| self.kinship(sire, dam) <= ceiling);
        let pairs = Vec::from_iter(
            pairs.map(|pair| (pair, problem.add_var(self.kinship(pair[0], pair[1]) - 100.0, (0.0, 1.0)))),
        );
        for (animals, limit) in [(sires, most), (dams, 1)] {
            for animal in animals {
                let own = Vec::from_iter(
                    pairs
                        .iter()
                        .filter(|(pair, _)| pair.contains(animal))
                        .map(|&(_, variable)| (variable, 1.0)),
                );
                problem.add_constraint(own, ComparisonOp::Le, limit as f64);
            }
        }
        let least = problem.solve().unwrap().into_solution().ok().unwrap().objective();
        let served = (-least / 100.0 - 1e-9).ceil();
        (served as usize, least + 100.0 * served)
    }
}

fn real_herds_have_their_diversity_and_their_best_pairings(database: &Database) {
    let server = database.serve();
    for (name, ceiling) in [("dama_gazelle", 0.26), ("holstein", 0.01)] {
        let file = format!("pedigree/{name}.csv");
        database.output(&[
            "import",
            reference_data().unwrap().join(&file).to_str().unwrap(),
            "--stable",
            name,
        ]);
        let herd = |selection: &str| {
            server.ask(&format!(r#"{{ stable(id: "{name}") {{ herd {{ {selection} }} }} }}"#)).at("herd")
        };
        let table = Tabular::new(&file);
        let size = table.tags.len();
        let ours = herd(
            "diversity { meanKinship geneDiversity } founders(first: 5) { nodes { animal { tag } share } }",
        );
        let sum: f64 = table.rows.iter().map(|row| 2.0 * row.iter().sum::<f64>() - row[row.len() - 1]).sum();
        assert!(
            (ours.at("diversity.meanKinship").as_f64().unwrap() - sum / (size * size) as f64).abs() < 1e-12
        );
        let (shares, diversity) = table.drop_genes(1_500);
        assert!(
            (ours.at("diversity.geneDiversity").as_f64().unwrap() - diversity).abs() < 0.01,
            "{diversity}"
        );
        for founder in all(&ours.at("founders.nodes")) {
            let dropped =
                shares[table.tags.iter().position(|tag| founder.at("animal.tag") == **tag).unwrap()];
            assert!((founder["share"].as_f64().unwrap() / dropped - 1.0).abs() < 0.1, "{founder} {dropped}");
        }

        let latest = |side: usize, count: usize| {
            let parents = std::collections::BTreeSet::from_iter(
                table.parents.iter().filter_map(|parents| parents[side]),
            );
            Vec::from_iter(parents.into_iter().rev().take(count))
        };
        let (sires, dams) = (latest(0, 12), latest(1, 60));
        let tags =
            |animals: &[usize]| json!(Vec::from_iter(animals.iter().map(|&animal| &table.tags[animal])));
        for (most, ceiling) in [(5, 1.0), (3, 1.0), (6, ceiling)] {
            let input = format!(
                "sires: {}, dams: {}, maxPerSire: {most}, maxInbreeding: {ceiling}",
                tags(&sires),
                tags(&dams)
            );
            let pairs =
                all(&herd(&format!("pairings(input: {{ {input} }}) {{ pairs {{ offspringInbreeding }} }}"))
                    .at("pairings.pairs.*.offspringInbreeding"));
            let (served, least) = table.best_pairings(&sires, &dams, most, ceiling);
            assert!(served > 0 && pairs.len() == served, "{name}: {} for {served}", pairs.len());
            assert!(
                (pairs.iter().map(|pair| pair.as_f64().unwrap()).sum::<f64>() - least).abs() < 1e-8,
                "{name}: {least}"
            );
        }
    }
}
