//! The state of the checkout that a handoff records, and how it has moved since.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::FOLDER;
use super::state::without_secrets;
use crate::Vault;
use crate::error::Result;
use crate::repository::{answer, is_in_repository};
use crate::writer::LOCK_FILE;

/// The head where there is no commit yet, or no repository.
const NO_COMMIT: &str = "0000000000000000000000000000000000000000";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Checkout {
    /// `HEAD` if it is detached, and empty with no repository.
    pub branch: String,
    pub head: String,
    pub status_porcelain_z: String,
}

/// The checkout now, beside a handoff's. A file that was uncommitted then and is now may have changed unseen.
#[derive(Clone, Debug, Serialize)]
pub struct Drift {
    pub moved: bool,
    pub branch: String,
    pub head: String,
    /// How many commits this head has that the handoff's lacks, and the reverse. `None` if that one is not here.
    pub commits: Option<Divergence>,
    /// The files that differ between the two heads.
    pub committed_files: Vec<String>,
    pub newly_uncommitted: Vec<String>,
    pub no_longer_uncommitted: Vec<String>,
    pub still_uncommitted: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Divergence {
    pub ahead: usize,
    pub behind: usize,
}

impl Checkout {
    /// What saving a handoff itself writes is left out, so that saving it again gives the same snapshot.
    pub(super) fn of(vault: &Vault) -> Result<Checkout> {
        let root = &vault.project;
        if !is_in_repository(root) {
            return Ok(Checkout {
                branch: String::new(),
                head: NO_COMMIT.to_owned(),
                status_porcelain_z: String::new(),
            });
        }
        let own = [FOLDER, LOCK_FILE].into_iter().filter(|_| vault.folder.starts_with(root));
        let excluded: Vec<_> = own.map(|path| format!(":(exclude,literal){}", vault.location_of(path))).collect();
        let status = ["status", "--porcelain=v1", "-z", "--untracked-files=normal", "--", ":/"];
        let status = answer(root, &status.into_iter().chain(excluded.iter().map(String::as_str)).collect::<Vec<_>>())?;
        Ok(Checkout {
            branch: answer(root, &["symbolic-ref", "--short", "HEAD"]).unwrap_or_else(|_| "HEAD".to_owned()),
            head: answer(root, &["rev-parse", "--verify", "HEAD"]).unwrap_or_else(|_| NO_COMMIT.to_owned()),
            status_porcelain_z: status.split('\0').map(without_secrets).collect::<Vec<_>>().join("\0"),
        })
    }

    /// The head comes from a note and goes to git, so it must be nothing but an id.
    pub(super) fn has_valid_head(&self) -> bool {
        (40..=64).contains(&self.head.len()) && self.head.bytes().all(|byte| byte.is_ascii_hexdigit())
    }

    pub(super) fn drift(&self, vault: &Vault) -> Result<Drift> {
        let now = Checkout::of(vault)?;
        let (mut commits, mut committed_files) = (Some(Divergence::default()), Vec::new());
        if now.head != self.head {
            let counts = answer(
                &vault.project,
                &["rev-list", "--left-right", "--count", &format!("{}...{}", self.head, now.head)],
            );
            commits = counts.ok().and_then(|counts| {
                let (behind, ahead) = counts.split_once('\t')?;
                Some(Divergence { ahead: ahead.parse().ok()?, behind: behind.parse().ok()? })
            });
            let names = answer(&vault.project, &["diff-tree", "-r", "-z", "--name-only", &self.head, &now.head]);
            committed_files = names.unwrap_or_default().split_terminator('\0').map(str::to_owned).collect();
        }
        let (before, after) = (self.uncommitted(), now.uncommitted());
        Ok(Drift {
            moved: (&now.head, &now.branch, &after) != (&self.head, &self.branch, &before),
            commits,
            committed_files,
            newly_uncommitted: after.difference(&before).cloned().collect(),
            no_longer_uncommitted: before.difference(&after).cloned().collect(),
            still_uncommitted: before.intersection(&after).cloned().collect(),
            branch: now.branch,
            head: now.head,
        })
    }

    fn uncommitted(&self) -> BTreeSet<String> {
        let (mut fields, mut paths) = (self.status_porcelain_z.split('\0'), BTreeSet::new());
        while let Some((status, path)) = fields.next().and_then(|field| field.split_at_checked(3)) {
            paths.insert(path.to_owned());
            if status.contains(['R', 'C']) {
                paths.extend(fields.next().map(str::to_owned));
            }
        }
        paths
    }
}
