//! Parses the default game at build time. Parsing its TOML would take most of a `draw` command's time.

#[expect(dead_code, unused_imports, reason = "the crate uses the rest")]
#[path = "src/model/mod.rs"]
mod model;

#[expect(dead_code, unused_imports, reason = "the crate uses the rest")]
#[path = "src/formats/rulebook/mod.rs"]
mod rulebook;

const DEFAULT_GAME: &str = "games/dwm2/rulebook.toml";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed={DEFAULT_GAME}");
    // `sqlx::migrate!` cannot notice a new migration by itself.
    println!("cargo::rerun-if-changed=migrations");

    let book = rulebook::read(&std::fs::read_to_string(DEFAULT_GAME)?);
    let book = book.map_err(|faults| format!("{DEFAULT_GAME}: {faults:?}"))?;
    let output = std::path::Path::new(&std::env::var("OUT_DIR")?).join("default_game.bin");
    Ok(std::fs::write(output, postcard::to_stdvec(&book)?)?)
}
