//! File access whose errors name the file.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};

use crate::language::t;
use crate::stop::Stop;

pub fn cannot_read(path: &Path) -> String {
    let path = path.display();
    t!("cannot read {path}", "no se puede leer {path}")
}

pub fn cannot_write(path: &Path) -> String {
    let path = path.display();
    t!("cannot write {path}", "no se puede escribir {path}")
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| cannot_read(path))
}

/// The file as [`normalize`] text.
pub fn read_text(path: &Path) -> Result<String> {
    let text = fs::read_to_string(path).with_context(|| cannot_read(path))?;
    Ok(normalize(&text))
}

/// The text without what an editor on Windows may add: a byte order mark, and CRs.
pub fn normalize(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n")
}

/// Writes a whole file or none of it, creating its folder.
pub fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let folder = path.parent().with_context(|| cannot_write(path))?;
    let write = || {
        fs::create_dir_all(folder)?;
        // Created by hand, since tempfile's own files are readable by their owner only.
        let mut file = tempfile::Builder::new().make_in(folder, |p| fs::File::create_new(p))?;
        file.write_all(content.as_ref())?;
        file.persist(path).map(drop).map_err(|failed| failed.error)
    };
    write().with_context(|| cannot_write(path))
}

/// The sorted names in a folder, or none if there is no such folder.
pub fn list_dir(folder: &Path) -> Result<Vec<String>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.with_context(|| cannot_read(folder))?,
    };
    let mut names = Vec::new();
    for entry in entries {
        let entry = entry.with_context(|| cannot_read(folder))?;
        names.push(entry.file_name().to_string_lossy().into_owned());
    }
    names.sort();
    Ok(names)
}

/// Every file under `root/folder`, as a path from `root`. Links to folders are not followed,
/// nor is a `target` folder, which holds only what cargo built.
pub fn walk(root: &Path, folder: &str) -> Result<Vec<String>> {
    let mut found = Vec::new();
    for name in list_dir(&root.join(folder))? {
        let relative = format!("{folder}/{name}");
        let path = root.join(&relative);
        if path.is_file() {
            found.push(relative);
        } else if path.is_dir() && !path.is_symlink() && name != "target" {
            found.extend(walk(root, &relative)?);
        }
    }
    Ok(found)
}

pub fn remove(file: &Path) -> Result<()> {
    fs::remove_file(file).with_context(|| cannot_write(file))
}

/// Removes a folder that this program made, if it is there.
pub fn remove_dir(folder: &Path) -> Result<()> {
    match fs::remove_dir_all(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        result => result.with_context(|| cannot_write(folder)),
    }
}

/// Waits until no other grader works in the folder, and keeps them out while the result lives.
pub fn lock(folder: &Path, stop: &Stop) -> Result<fs::File> {
    let lock = fs::create_dir_all(folder).and_then(|()| fs::File::create(folder.join("lock")));
    let lock = lock.with_context(|| cannot_write(folder))?;
    // Any other error comes from a file system without locks, where cargo goes on too.
    while let Err(fs::TryLockError::WouldBlock) = lock.try_lock() {
        stop.check()?;
        std::thread::sleep(Duration::from_millis(10));
    }
    Ok(lock)
}

/// The files that one update replaces, under their own paths in a new folder of `.reservo/kept/`.
pub struct Backup<'a> {
    root: &'a Path,
    /// From the root. It is made when the first file is saved.
    pub folder: String,
}

impl<'a> Backup<'a> {
    pub fn new(root: &'a Path) -> Self {
        let mut folders = (1_u64..).map(|number| format!(".reservo/kept/update-{number}"));
        let folder = folders.find(|folder| !root.join(folder).exists());
        Self { root, folder: folder.expect("the numbers do not run out") }
    }

    /// Copies `relative`, and returns the copy's path.
    pub fn save(&self, relative: &str) -> Result<String> {
        let copy = format!("{}/{relative}", self.folder);
        write(&self.root.join(&copy), read(&self.root.join(relative))?)?;
        Ok(copy)
    }
}
