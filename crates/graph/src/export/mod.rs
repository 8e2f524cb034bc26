//! Writes `graphify-out/`: the graph as JSON, a report and a page.

mod json;
mod page;

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use graphflow_base::IoContext;
use graphflow_base::scratch::FOLDER_NAME;
pub use graphflow_index::EXPORT_FOLDER as FOLDER;

use crate::timing::timed;
use crate::{Graph, GraphError};

pub const GRAPH_FILE: &str = "graph.json";
pub const REPORT_FILE: &str = "GRAPH_REPORT.md";
pub const PAGE_FILE: &str = "graph.html";

pub enum Exported {
    /// The files there are of this very graph.
    Unchanged,
    /// With where another program's `graph.json` was put aside.
    Written { backup: Option<PathBuf> },
}

impl Graph {
    /// Writes all three files, unless they are up to date and `force` is off.
    pub fn export(
        &self,
        folder: &Path,
        title: &str,
        force: bool,
        report: impl FnOnce() -> String + Send,
    ) -> Result<Exported, GraphError> {
        prepare(folder)?;
        let [graph, report_file, page] = [GRAPH_FILE, REPORT_FILE, PAGE_FILE].map(|name| folder.join(name));
        if !force && self.is_saved_as(&graph) && report_file.is_file() && page.is_file() {
            return Ok(Exported::Unchanged);
        }
        let backup = (graph.exists() && !is_ours(&graph)).then(|| put_aside(folder)).transpose()?;
        let others = || {
            timed("report", || write(&report_file, |out| out.write_all(report().as_bytes())))?;
            self.export_page(&page, title)
        };
        let (staged, others) =
            rayon::join(|| timed("graph.json", || stage(&graph, |out| json::write(self, out))), others);
        // It vouches for the other two, so it takes its place last.
        others.and_then(|()| persist(staged?, &graph))?;
        Ok(Exported::Written { backup })
    }

    pub fn export_page(&self, path: &Path, title: &str) -> Result<(), GraphError> {
        timed("page", || write(path, |out| page::write(self, title, out)))
    }

    /// Whether a `graph.json` holds this very graph.
    pub fn is_saved_as(&self, path: &Path) -> bool {
        starts_with(path, &json::opening(self))
    }
}

/// Whether graphflow wrote this `graph.json`.
pub fn is_ours(path: &Path) -> bool {
    starts_with(path, json::SIGNATURE)
}

/// Makes the folder. A checkout could aim a link of that name anywhere.
pub fn prepare(folder: &Path) -> Result<(), GraphError> {
    if folder.is_symlink() {
        return Err(GraphError::LinkedFolder(folder.to_owned()));
    }
    Ok(fs::create_dir_all(folder).at(folder)?)
}

/// Another program's graph may have cost hours of a model's time, so its files are kept.
fn put_aside(folder: &Path) -> Result<PathBuf, GraphError> {
    let backup = tempfile::Builder::new().prefix("earlier-").tempdir_in(folder).at(folder)?.keep();
    for name in [GRAPH_FILE, REPORT_FILE, PAGE_FILE].into_iter().filter(|name| folder.join(name).exists()) {
        fs::rename(folder.join(name), backup.join(name)).at(&backup)?;
    }
    Ok(backup)
}

fn starts_with(path: &Path, start: &str) -> bool {
    let mut bytes = vec![0; start.len()];
    File::open(path).and_then(|mut file| file.read_exact(&mut bytes)).is_ok() && bytes == start.as_bytes()
}

type Output<'a> = BufWriter<&'a File>;

fn write(path: &Path, fill: impl FnOnce(&mut Output) -> io::Result<()>) -> Result<(), GraphError> {
    persist(stage(path, fill)?, path)
}

/// The files can be large, so they are streamed.
fn stage(path: &Path, fill: impl FnOnce(&mut Output) -> io::Result<()>) -> Result<tempfile::NamedTempFile, GraphError> {
    let create = |temporary: &Path| File::create_new(temporary);
    let folder = path.parent().unwrap_or(Path::new("."));
    let file = tempfile::Builder::new().prefix(FOLDER_NAME).suffix(".tmp").make_in(folder, create).at(path)?;
    let mut out = BufWriter::with_capacity(1 << 20, file.as_file());
    fill(&mut out).and_then(|()| out.flush()).at(path)?;
    drop(out);
    Ok(file)
}

fn persist(file: tempfile::NamedTempFile, path: &Path) -> Result<(), GraphError> {
    Ok(file.persist(path).map(drop).map_err(|failure| failure.error).at(path)?)
}
