//! What hooks remember from one process to the next: the hints given, the prompts answered, and logs that were shortened.
//!
//! Each is a small file, which is removed after a day.

use std::fs::{self, File};
use std::path::PathBuf;
use std::time::Duration;

use graphflow_base::files::{self, Lock};
use graphflow_base::{PathError, state};

use crate::{Habits, digest};

const LIFETIME: Duration = Duration::from_secs(24 * 3600);
/// Where a host gives its prompts no id, a firing this soon after an answer is taken for the same prompt.
const ECHO: Duration = Duration::from_secs(2);

/// The right to answer one prompt. A second hook that fires for it waits, and then finds the first one's answer.
pub struct Turn {
    answer_path: PathBuf,
    has_id: bool,
    _lock: Lock,
}

impl Turn {
    pub fn earlier_answer(&self) -> Option<String> {
        let age = fs::metadata(&self.answer_path).ok()?.modified().ok()?.elapsed().unwrap_or_default();
        fs::read_to_string(&self.answer_path).ok().filter(|_| self.has_id || age < ECHO)
    }

    pub fn answer(self, answer: &str) -> Result<(), PathError> {
        files::publish(&self.answer_path, answer.as_bytes())
    }
}

impl Habits {
    pub fn turn(&self, macro_id: &str, session: &str, prompt_id: Option<&str>) -> Result<Turn, PathError> {
        let lock = self.lock(&format!("run-{}", digest(&[&self.tree, macro_id], 16)))?;
        let answer_path = self.mark(&[&self.tree, macro_id, session, prompt_id.unwrap_or_default()]);
        self.prepare_marks()?;
        Ok(Turn { answer_path, has_id: prompt_id.is_some(), _lock: lock })
    }

    /// True for the first to ask about a topic in a session.
    pub fn is_first_time(&self, session: &str, topic: &str) -> bool {
        let mark = self.mark(&[session, topic]);
        !mark.exists() && self.prepare_marks().is_ok() && File::create_new(mark).is_ok()
    }

    /// Gives the file that holds it.
    pub fn keep_log(&self, text: &str) -> Result<PathBuf, PathError> {
        self.prepare_marks()?;
        let path = self.mark(&[text]).with_extension("log");
        files::publish(&path, text.as_bytes()).map(|()| path)
    }

    fn mark(&self, key: &[&str]) -> PathBuf {
        self.folder.join("marks").join(digest(key, 16))
    }

    fn prepare_marks(&self) -> Result<(), PathError> {
        let folder = self.folder.join("marks");
        for mark in fs::read_dir(&folder).into_iter().flatten().flatten() {
            let modified = mark.metadata().and_then(|metadata| metadata.modified());
            if modified.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > LIFETIME)) {
                // Another process may have removed it first.
                let _ = fs::remove_file(mark.path());
            }
        }
        state::create_folder(&folder)
    }
}
