//! Arrows point one way: in neither crate does a module import one that imports it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// The code under `path`, without comments and without tests, which may import anything.
fn code(path: &Path) -> String {
    if path.file_stem().is_some_and(|name| name == "tests") {
        return String::new();
    }
    if let Ok(entries) = fs::read_dir(path) {
        return entries.map(|entry| code(&entry.expect("an entry").path())).collect();
    }
    if path.extension().is_none_or(|extension| extension != "rs") {
        return String::new();
    }
    let text = fs::read_to_string(path).expect("source is text");
    let text = text.split("#[cfg(test)]\nmod tests {").next().unwrap_or_default();
    text.lines().filter(|line| !line.trim_start().starts_with("//")).collect()
}

/// The first name of each path that starts at `crate::`, and every name in a `crate::{…}`.
fn imports(code: &str) -> BTreeSet<String> {
    let paths = code.split("crate::").skip(1).flat_map(|rest| {
        let words = rest.split(';').next().unwrap_or_default();
        let words = words.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        words.take(if rest.starts_with('{') { usize::MAX } else { 1 })
    });
    // `Monitor` is `monitor::Monitor`.
    paths.map(str::to_lowercase).collect()
}

/// The modules that are left when those that import none of the rest are taken away, in turn.
fn modules_in_cycles(source: &str) -> BTreeMap<String, BTreeSet<String>> {
    let mut modules = BTreeMap::new();
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(source)).expect("src") {
        let path = entry.expect("an entry").path();
        let name = path.file_stem().expect("a name").to_string_lossy().into_owned();
        modules.entry(name).or_insert_with(BTreeSet::new).extend(imports(&code(&path)));
    }
    assert!(modules.values().any(|imports| !imports.is_empty()), "{source} was not read");
    loop {
        let left: BTreeSet<_> = modules.keys().cloned().collect();
        modules.retain(|name, imports| {
            imports.retain(|import| import != name && left.contains(import));
            !imports.is_empty()
        });
        if modules.len() == left.len() {
            return modules;
        }
    }
}

#[test]
fn the_librarys_modules_form_no_cycle() {
    assert_eq!(modules_in_cycles("src"), BTreeMap::new());
}

#[test]
fn the_commands_modules_form_no_cycle() {
    assert_eq!(modules_in_cycles("../ops/src"), BTreeMap::new());
}
