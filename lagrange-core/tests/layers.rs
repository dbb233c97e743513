//! Each top-level module imports only from those that `lib.rs` declares before it, so there is no circle.

use std::path::{Path, PathBuf};

fn files(path: PathBuf) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| files(entry.unwrap().path())).collect(),
        Err(_) => vec![path.with_extension("rs")],
    }
}

#[test]
fn modules_import_only_from_those_above() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let root = std::fs::read_to_string(source.join("lib.rs")).unwrap();
    let layers: Vec<&str> = root.lines().filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';')).collect();
    let mut imports = 0;
    for (depth, layer) in layers.iter().enumerate() {
        for file in files(source.join(layer)) {
            let text = std::fs::read_to_string(&file).unwrap();
            let is_top = file.parent() == Some(&source) || file == source.join(layer).join("mod.rs");
            for line in text.lines().filter(|line| !line.trim_start().starts_with("//")) {
                // These would reach other layers without naming them.
                assert!(
                    !(line.contains("super::super") || is_top && line.starts_with("use super")),
                    "{file:?}: {line}"
                );
                for path in line.split("crate::").skip(1) {
                    let name = path.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
                    assert!(layers[..=depth].contains(&name), "{file:?}: {line}");
                    imports += 1;
                }
            }
        }
    }
    assert!(layers.len() > 10 && imports > 50);
}
