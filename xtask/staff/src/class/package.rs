//! What a student handed in, as a list of files: a folder, a zip file, or one file by itself.
//!
//! Nothing is unpacked. Only the answers are read, into memory and up to a limit, so no name or
//! size in a zip file can reach the disk.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use walkdir::WalkDir;
use zip::ZipArchive;

/// Some hundred times the longest solution.
const LARGEST_ANSWER: u64 = 1 << 20;
/// What tools leave in a clone, often by the gigabyte.
const IGNORED_FOLDERS: [&str; 4] = ["target", ".git", ".reservo", "__MACOSX"];

pub struct Package {
    /// The folder or zip file, as a canonical path.
    pub path: PathBuf,
    /// From the package's top, with `/` between the parts.
    pub files: Vec<String>,
    /// The archive, and the index in it of each of `files`.
    zip: Option<(ZipArchive<BufReader<File>>, Vec<usize>)>,
}

impl Package {
    pub fn open(path: &Path) -> Result<Self> {
        let path = path.canonicalize()?;
        if path.is_dir() {
            return Self::folder(path);
        }
        ensure!(path.is_file(), "it is neither a folder nor a file");
        match (path.parent(), path.file_name()) {
            (Some(folder), Some(name)) if may_be_answer(&name.to_string_lossy()) => {
                let files = vec![name.to_string_lossy().into_owned()];
                Ok(Self { path: folder.to_owned(), files, zip: None })
            }
            _ => Self::zip(path).context("it is not a folder or a zip file that can be opened"),
        }
    }

    fn folder(path: PathBuf) -> Result<Self> {
        // The top must be readable. Deeper down, a folder that is not costs only its own files.
        path.read_dir()?;
        let entries = WalkDir::new(&path).min_depth(1).sort_by_file_name().into_iter();
        let entries = entries.filter_entry(|e| !is_ignored(&e.file_name().to_string_lossy()));
        let files = entries.flatten().filter(|entry| !entry.file_type().is_dir());
        let files = files.filter_map(|file| {
            Some(file.path().strip_prefix(&path).ok()?.to_string_lossy().replace('\\', "/"))
        });
        Ok(Self { files: files.collect(), path, zip: None })
    }

    fn zip(path: PathBuf) -> Result<Self> {
        let archive = ZipArchive::new(BufReader::new(File::open(&path)?))?;
        let (mut files, mut indices) = (Vec::new(), Vec::new());
        for (index, name) in archive.file_names().enumerate() {
            // Windows PowerShell writes backslashes.
            let name = name?.replace('\\', "/");
            if !name.ends_with('/') && !name.split('/').any(is_ignored) {
                files.push(name);
                indices.push(index);
            }
        }
        Ok(Self { path, files, zip: Some((archive, indices)) })
    }

    /// The one zip file of a folder, as a learning platform's bulk download has for each student.
    pub fn only_zip(&self) -> Option<Result<Self>> {
        let mut zips = self.files.iter().filter(|file| file.to_lowercase().ends_with(".zip"));
        match (&self.zip, zips.next(), zips.next()) {
            (None, Some(file), None) => Some(self.on_disk(file).and_then(|zip| Self::open(&zip))),
            _ => None,
        }
    }

    /// One of `files`.
    pub fn read(&mut self, file: &str) -> Result<Vec<u8>> {
        let Some((archive, indices)) = &mut self.zip else {
            return read_limited(File::open(self.on_disk(file)?)?);
        };
        let place = self.files.iter().position(|name| name == file).context("no such file")?;
        let entry = archive.by_index(indices[place])?;
        ensure!(!entry.is_symlink(), "it is a link");
        read_limited(entry)
    }

    fn on_disk(&self, file: &str) -> Result<PathBuf> {
        let path = self.path.join(file).canonicalize()?;
        ensure!(path.starts_with(&self.path), "it is a link that leads out of the submission");
        ensure!(path.is_file(), "it is not a plain file");
        Ok(path)
    }
}

/// Whether it is code, or a drill's answer. Notepad adds `.txt`.
pub fn may_be_answer(file: &str) -> bool {
    let file = file.to_lowercase();
    let name = file.rsplit('/').next().unwrap_or_default().trim_end_matches(".txt");
    let is_drill = name.as_bytes().windows(2).any(|id| matches!(id, [b'd', b'1'..=b'9']));
    name.ends_with(".rs") || (name.ends_with(".toml") && is_drill)
}

/// macOS keeps a file's attributes beside it, under its name with `._` in front.
fn is_ignored(name: &str) -> bool {
    IGNORED_FOLDERS.contains(&name) || name.starts_with("._")
}

fn read_limited(reader: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if reader.take(LARGEST_ANSWER + 1).read_to_end(&mut bytes)? as u64 > LARGEST_ANSWER {
        bail!("it is larger than 1 MiB");
    }
    Ok(bytes)
}
