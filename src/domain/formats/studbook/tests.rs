use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};

use super::*;
use crate::testing::Random;

const CLEAN: &str = "id,sire,dam,sex\nA,,,M\nB,,,F\nC,A,B,M\nDé,A,,F\n";
const ANIMALS: &str = "A - - male | B - - female | C A B male | Dé A - female";

/// Names each option as the command line does.
fn advice(remedy: &Remedy) -> String {
    OptionNames(|option| format!("--{}", option.name())).advice(remedy)
}

/// Each animal as `tag sire dam sex`, or the faults.
fn outcome(bytes: impl AsRef<[u8]>, options: &Options) -> String {
    let mut book = match read(bytes.as_ref(), options, Scope::Everything) {
        Ok(book) => book,
        Err(finding) => return finding.with_advice(advice).to_string(),
    };
    if book.plain_pedigree(options.hermaphrodites).is_none() {
        return book
            .findings
            .faults_with_advice(advice)
            .iter()
            .map(ToString::to_string)
            .collect::<Vec<_>>()
            .join("\n");
    }
    let animal = |at: usize| {
        let [sire, dam] =
            book.parents[at].map(|parent| parent.map_or("-", |position| &book.tags[position as usize]));
        format!("{} {sire} {dam} {}", &book.tags[at], book.sexes[at].map_or("-", Sex::as_str))
    };
    (0..book.tags.len()).map(animal).collect::<Vec<_>>().join(" | ")
}

fn plain(bytes: impl AsRef<[u8]>) -> String {
    outcome(bytes, &Options::default())
}

fn words(list: &[&str]) -> Vec<String> {
    list.iter().map(ToString::to_string).collect()
}

#[test]
fn every_way_of_saving_reads_alike() {
    let mut saved = vec![
        CLEAN.replace(',', ";"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "|"),
        CLEAN.replace(',', " "),
        CLEAN.replace(',', " , "),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', ",,\r\n\r\n,,,\r\n"),
        format!("\u{feff}My \"herd, by sire and dam\n\nsep=,\n{CLEAN}# the end"),
        format!("{CLEAN}{CLEAN}"),
        format!("```csv\n{CLEAN}```\n"),
        "  ID  Sire\tDam   Sex\n   A   0     0   m\n   B   0     0   f\n   C   A     B   m\n  Dé   A     0   f".into(),
        "\"id\" \"sire\" \"dam\" \"sex\"\n\"1\" \"A\" NA NA \"M\"\n\"2\" \"B\" NA NA \"F\"\n\"3\" \"C\" \"A\" \"B\" \"M\"\n\"4\" \"Dé\" \"A\" NA \"F\"".into(),
        "Gender,Mother,Indiv,FID\n♂,,A,\n♀,,B,\n♂,B,C, \"A\"\n♀,,Dé,=\"A\"".into(),
        "Name,Sire ID,Dam_ID,sex\nA,,,Male\nB,,,FEMALE\nC,A,B,bull\nDé,A,,cow".into(),
        "fid,iid,pat,mat,sex\nx,A,0,0,1\nx,B,0,0,2\nx,C,A,B,1\nx,Dé,A,0,2".into(),
    ];
    for marker in ["0", "NA", "N/A", "NaN", "<NA>", "*", "-", ".", "0.0", "00000"] {
        saved.push(CLEAN.replace(",,,", &format!(",{marker},{marker},")));
    }
    for [male, female] in [["1", "2"], ["2", "1"], ["0", "1"], ["1", "0"], ["1.0", "2.0"]] {
        saved.push(CLEAN.replace('M', male).replace('F', female));
    }
    for text in saved {
        assert_eq!(plain(&text), ANIMALS, "{text}");
    }
    let utf16: Vec<u8> = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!([plain(utf16), plain(encoding_rs::WINDOWS_1252.encode(CLEAN).0)], [ANIMALS; 2]);
}

#[test]
fn options_say_what_the_file_does_not() {
    let usual = Options::default;
    let cases = [
        (
            "A,,,M\nB,,,F\nC,B,A,M\nDé,,A,F",
            Options { columns: words(&["id", "dam", "sire", "sex"]), ..usual() },
            "there is no header",
        ),
        (
            "Tier;Vater;Mutter;sex\nA;;;M\nB;;;F\nC;A;B;M\nDé;A;;F",
            Options { rename: words(&["Tier=id", "vater=sire", "Mutter=dam"]), ..usual() },
            "--rename",
        ),
        (
            "id,sire,dam,sex\nA,OUT,OUT,M\nB,,,F\nC,A,B,M\nDé,A,OUT,F",
            Options { unknown: words(&["OUT"]), ..usual() },
            "--unknown",
        ),
    ];
    for (text, options, advice) in cases {
        assert!(plain(text).contains(advice), "{}", plain(text));
        assert_eq!(outcome(text, &options), ANIMALS);
    }
    let coded = "id,sire,dam,sex\nA,,,1\nB,,,2";
    let zero = "id,sire,dam\n0,,\n1,0,";
    let snails = "id,sire,dam\nA,,\nB,A,A";
    assert!(plain(coded).starts_with("line 2: the sexes are numbers") && plain(zero).contains("--real-id"));
    assert!(plain(snails).contains("is a sire on line 3 and a dam on line 3; if it can be both"));
    assert_eq!(outcome(coded, &Options { male_code: Some(2), ..usual() }), "A - - female | B - - male");
    assert_eq!(outcome(zero, &Options { real_ids: words(&["0"]), ..usual() }), "0 - - - | 1 0 - -");
    assert_eq!(outcome(snails, &Options { hermaphrodites: true, ..usual() }), "A - - - | B A A -");
}

#[test]
fn a_marker_of_ones_own_may_have_gained_a_fraction() {
    for (marker, cell) in [("9999", "9999.0"), ("9999.0", "9999"), ("-9", "-9.0")] {
        let text = CLEAN.replace(",,,", &format!(",{cell},{cell},"));
        assert_eq!(outcome(text, &Options { unknown: words(&[marker]), ..Options::default() }), ANIMALS);
    }
}

#[test]
fn renamed_headings_may_differ_in_signs_alone() {
    for [sire, dam] in [["♂", "♀"], ["♂ id", "♀ id"], ["<", ">"], ["parent <", "parent >"]] {
        let rename = vec![format!("{sire}=sire"), format!("{dam}=dam")];
        let text = format!("%,id,{sire},{dam},sex\n1,A,,,M\n2,B,,,F\n3,C,A,B,M\n4,Dé,A,,F");
        assert_eq!(outcome(text, &Options { rename, ..Options::default() }), ANIMALS, "{sire}");
    }
}

#[test]
fn ids_are_text() {
    let zeros = "id,sire,dam\n02003,,\n7,2003,8.0\n8,,";
    assert_eq!(plain(zeros), "02003 - - - | 7 02003 8 - | 8 - - -");
    let apart = Options { real_ids: words(&["2003"]), ..Options::default() };
    assert_eq!(outcome(zeros, &apart), "02003 - - - | 7 2003 8 - | 8 - - - | 2003 - - -");
    assert_eq!(plain("id,sire,dam\n'0,,\n't Hart,'0,0"), "0 - - - | 't Hart 0 - -");
}

#[test]
fn every_fault_is_named_with_its_line() {
    let text =
        "Title\nid,sire,dam,sex,note\n\nA,,A,F,\"two\nlines\"\nB,C,,M\nC,B,,M\nD,A,,x\nB,,,M\n,A,\nE,,,,,5\n";
    let expected = r#"line 4: "A" is female, but is a sire on line 8
line 4: "A" is its own dam
line 6: "B" is its own ancestor, through "C" (line 7)
line 8: "x" is no sex; write M, F, or nothing
line 9: the id "B" is also on line 6, with other parents
line 10: the row has no id
line 11: the row has 6 cells, but the header has 5"#;
    assert_eq!(plain(text), expected);
    assert_eq!(plain("id,sire,dam,note\nA,,,\"oops\nB,,,\n"), "line 2: a quote opens here and never closes");
    assert!(plain(format!("id,sire,dam{}", ",x".repeat(300))).contains("limit of 256 columns"));
}

#[test]
fn a_row_reads_alike_with_and_without_a_quote_in_the_file() {
    let padding = ",".repeat(20_000);
    for last_row in ["", "Z,,", "\"Z\",,"] {
        let outcome = plain(format!("id,sire,dam\n\n\nA,,{padding}\n\nB,B,\n{last_row}"));
        assert_eq!(outcome, "line 6: \"B\" is its own sire");
        let outcome = plain(format!("id,sire,dam\nA{padding}x\n{last_row}"));
        assert_eq!(outcome, "line 2: the row has more than 16384 cells");
    }
}

#[test]
fn dates_are_read_or_asked_about() {
    let column = |cells: &[&str], order| {
        let mut findings = Findings::default();
        let lines = Vec::from_iter(1..=cells.len());
        let dates = dates(
            &cells.iter().collect(),
            &lines,
            DateStyle { order, counts_from_1904: false, today: "2027-01-01".parse().unwrap() },
            &mut findings,
        );
        let dates = dates.iter().map(|date| date.map_or("?".into(), |date| date.to_string()));
        findings
            .faults_with_advice(advice)
            .first()
            .map_or(dates.collect::<Vec<_>>().join(" "), ToString::to_string)
    };
    let third_of_may = [
        "2012-05-03",
        "2012/5/3",
        "20120503",
        "3.5.2012",
        "3 May 2012",
        "03-MAY-2012",
        "May 3rd, 2012",
        "2012-05-03T10:00:00Z",
        "2012-05-03 00:00",
    ];
    third_of_may.iter().for_each(|cell| assert_eq!(column(&[cell], None), "2012-05-03", "{cell}"));
    assert_eq!(
        column(&["0", "2012.0", "Sept 2012", "2012-05", "NA", ""], None),
        "? 2012 2012-09 2012-05 ? ?"
    );
    // Excel's DATEVALUE gives 39448 for 1 January 2008.
    assert_eq!(column(&["39448", "39449.0", "2012", ""], None), "2008-01-01 2008-01-02 2012 ?");
    assert_eq!(column(&["39448", "7"], None), "39448 7");
    assert_eq!(column(&[&dates::cell("39448".parse().unwrap())], None), "39448");
    assert_eq!(column(&["1/2/2012", "13/2/2012"], None), "2012-02-01 2012-02-13");
    assert_eq!(column(&["1/2/2012", "2/13/2012"], None), "2012-01-02 2012-02-13");
    assert_eq!(column(&["1/2/2012"], Some(DateOrder::MonthFirst)), "2012-01-02");
    assert_eq!(column(&["1.2.2012", "2.13.2012"], Some(DateOrder::MonthFirst)), "2012-01-02 2012-02-13");
    assert_eq!(column(&["1.2.2012"], Some(DateOrder::DayFirst)), "2012-02-01");
    assert!(column(&["1/1/2012", "1/2/2012"], None).starts_with("line 2: the day and the month of 1/2/2012"));
    assert_eq!(column(&["13/2/12", "1/2/27"], None), "2012-02-13 1927-02-01");
    for wrong in ["1/2/123", "2013-02-29", "spring", "-5", "2/13/2012"] {
        assert!(column(&["13/2/2012", wrong], None).starts_with(&format!("line 2: {wrong:?} is no date")));
    }
}

#[test]
fn a_workbook_reads_like_its_csv() {
    let mut workbook = Workbook::new();
    workbook.add_worksheet().write(0, 0, "Read me").unwrap();
    let sheet = workbook.add_worksheet().write(0, 0, "Herd").unwrap();
    sheet
        .write_row(2, 1, ["ID", "Sire", "Dam", "DOB"])
        .unwrap()
        .write_row(3, 1, [276000890759568.0, 7.0])
        .unwrap();
    let born = ExcelDateTime::from_ymd(2012, 5, 3).unwrap();
    sheet
        .write_with_format(3, 4, born, &Format::new().set_num_format("d/m/yy"))
        .unwrap()
        .write(5, 1, "007")
        .unwrap();
    let bytes = workbook.save_to_buffer().unwrap();
    assert_eq!(plain(&bytes), "276000890759568 007 - - | 007 - - -");
    let book = read(&bytes, &Options::default(), Scope::Everything).unwrap();
    assert_eq!((&book.lines[..2], &book.details[1].cells[0]), (&[4, 6][..], "2012-05-03"));
    assert!(plain(&bytes[..bytes.len() / 2]).starts_with("this is no readable .xlsx or .ods workbook"));
}

#[test]
fn any_id_survives_being_written_and_is_no_formula() {
    let pieces = ["'", "=", "-", "+", "@", "0", "NA", ",", ";", "\"", "a b", "é", "#", "."];
    let mut random = Random::new(0);
    for _ in 0..2_000 {
        let tag: String = (0..1 + random.below(3)).map(|_| random.pick(&pieces)).collect();
        let text = write_inbreeding(1, |_| (&tag, 0.0));
        let cell =
            csv::Reader::from_reader(text.as_bytes()).into_records().next().unwrap().unwrap()[0].to_owned();
        assert!(!cell.starts_with(['=', '-', '+', '@']), "{cell}");
        assert_eq!(plain(text.replace("inbreeding", "sire")), format!("{tag} - - -"));
    }
}

#[test]
fn damaged_files_cause_no_panic() {
    let mut random = Random::new(1);
    let outcomes = (0..3_000).map(|_| {
        let mut bytes = CLEAN.as_bytes().to_vec();
        for _ in 0..1 + random.below(4) {
            bytes.insert(random.below(bytes.len()), random.pick(b"\",;\t \n\r\0'=\xff\xc31"));
        }
        plain(bytes)
    });
    assert!((1..3_000).contains(&outcomes.filter(|outcome| outcome == ANIMALS).count()));
}

/// Each has other words, another order or other numbers than the files that first showed its fault.
#[test]
fn what_keepers_write_is_read_as_they_mean_it() {
    let family = "A - - male | B - - female | C A B male";
    for file in [
        "#kept by hand\nid,sire,dam,sex\n#bought, in spring\nA,,,M\nB,,,F\n# bred\nC,A,B,M\nGrand total: 3,,,\n",
        "# id sire dam sex\n# the old ones\nA 0 0 tup\nB 0 0 gimmer\nC A B wether\n",
        "| Tag | Sire's ID | Mam | Sex |\n|:--|:-:|--:|---|\n| A | | | Colt |\n| B | | | Filly |\n| C | A | B | Colt |\n",
        "ID,Dam,Sire,Dam tag,Sire tag,Sex\nA,,,,,M\nB,,,,,F\nC,Bess,Arn,B,A,M\n",
        "tag,chip,father,mother,sex\nA,900,,,M\nB,901,,,F\nC,902,900,901,M\n",
        "ID,ring,sire,dam,sex\n1,A,,,M\n2,B,,,F\n3,C,A,B,M\n",
        "FID,IID,PID,MID,SEX\n7,A,0,0,1\n7,B,0,0,2\n7,C,A,B,1\n",
        "id,sire,dam,sex\nA,n.a.,Not known,M\nB,-99,#VALUE!,F\nC,a,#B,M\n",
        "id,sire,dam,sex\nA,MULT1,??,1\nB,A or C,unk,0\nC,A,B,1\n",
    ] {
        assert_eq!(plain(file), family, "{file}");
    }
    assert_eq!(plain("id,sire,dam\nA,,\nB,,\nC,A,B\nD,〃,ditto\n"), "A - - - | B - - - | C A B - | D A B -");
    assert_eq!(plain("id,sire\n007,\n3000000,7\n#9,3E+06\n"), "007 - - - | 3000000 007 - - | #9 3000000 - -");
    assert_eq!(
        plain("ped,id,sire\nx,1,0\nx,2,1\ny,1,0\ny,2,1\n"),
        "x_1 - - - | x_2 x_1 - - | y_1 - - - | y_2 y_1 - -"
    );
}

#[test]
fn a_correction_gives_way_to_the_rows_and_to_the_user() {
    assert_eq!(plain("id,sire\nNone,\nB,None\n"), "None - - - | B None - -");
    assert_eq!(plain("id,sire\nalder,Alder\n"), "alder Alder - - | Alder - - -");
    // The running number matches the parents only by chance, and would make the first row its own sire.
    assert_eq!(plain("no,id,sire\n1,50,1\n2,51,1\n"), "50 1 - - | 51 1 - - | 1 - - -");
    let real = Options { real_ids: words(&["7", "UNK"]), ..Options::default() };
    assert_eq!(
        outcome("id,sire,dam\n007,,\nC,7,UNK\n", &real),
        "007 - - - | C 7 UNK - | 7 - - - | UNK - - -"
    );
    let named = Options { rename: words(&["tag=id"]), ..Options::default() };
    assert_eq!(outcome("tag,name,sire\n1,Arn,\n2,Bo,Arn\n", &named), "1 - - - | 2 Arn - - | Arn - - -");
    assert_eq!(
        plain("tag,name,sire\n1,Arn,\n2,Arn,\n3,Bo,Arn\n4,Cy,Bo\n5,Di,Cy\n"),
        r#"line 4: the parent "Arn" could be the animal on line 2 or that on line 3; write its id"#
    );
}

#[test]
fn doubts_are_named_with_the_way_out() {
    let warnings = |file: &[u8]| {
        read(file, &Options::default(), Scope::Everything)
            .unwrap()
            .findings
            .warnings_with_advice(advice)
            .join("\n")
    };
    assert!(warnings(b"id,sire,dam,Mutter\nA,,,\nB,,,A\nC,,,B\n").contains(r#"with --rename (1): "Mutter""#));
    assert!(warnings(b"id,sire\nA,\nB,\nC,A/B\n").contains("several possible parents"));
    assert!(
        warnings(b"id,sire\nA,Bought\nB,Bought\nC,Bought\nD,Bought\nE,Bought\nF,A\n")
            .contains("--unknown (1)")
    );
    assert!(warnings(b"id,sire,dam\n\xc1\xe5\xeb\xea\xe0,,\n").contains("not UTF-8"));
    assert_eq!(warnings(b"id,sire,dam\nH\xe9l\xe8ne,,\n"), "");
    assert!(plain(b"\x03\x63\x04\x11\x09\0\0\0\x41\0").contains("dBase file (.dbf), as SPARKS keeps"));
    assert!(plain("\u{feff}0 HEAD\n1 GEDC\n").contains("GEDCOM"));
}

#[test]
fn a_long_file_keeps_its_rows_and_their_lines() {
    // Each row takes two lines, and there are enough of them for a second thread.
    let rows = String::from_iter((1..=12_000).map(|id| format!("{id},{},,M,\"é\n{id}\"\n", id - 1)));
    let text = format!("id,sire,dam,sex,note\n{rows}");
    let animals = Vec::from_iter((2..=12_000).map(|id| format!("{id} {} - male", id - 1)));
    assert_eq!(plain(&text), format!("1 - - male | {}", animals.join(" | ")));
    assert_eq!(plain(format!("{text},1,\n")), "line 24002: the row has no id");
    assert_eq!(plain(format!("{text}Z,,,,\"oops\nY,,\n")), "line 24002: a quote opens here and never closes");
}
