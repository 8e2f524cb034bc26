//! What is known of a job at one moment: its record, with the log of its last step digested.

use std::path::Path;

use crate::ExecError;
use crate::digest::{Counts, Digest, Log};
use crate::run::{Ending, Handle, Job, Record, Step};

#[derive(Debug)]
pub struct Receipt {
    pub handle: Handle,
    pub record: Record,
    /// Of the step that is running, or else the last that ran.
    pub digest: Digest,
    /// Of all the steps together.
    pub counts: Option<Counts>,
}

impl Receipt {
    pub fn new(root: &Path, job: &Job, record: Record) -> Result<Receipt, ExecError> {
        let (mut digest, mut counts, mut first_line) = (Digest::default(), None::<Counts>, 1);
        for (index, step) in record.plan.steps.iter().enumerate().take(record.steps_begun()) {
            let (text, ending) = (job.log(index)?, record.outcomes.get(index).map(|outcome| outcome.ending));
            digest =
                Log { text: &text, command: &step.command, ending, root, folder: &step.folder, first_line }.digest();
            first_line += text.lines().count();
            if let Some(own) = digest.counts {
                *counts.get_or_insert_default() += own;
            }
        }
        Ok(Receipt { handle: job.handle().clone(), record, digest, counts })
    }

    /// `None` while the job runs.
    pub fn ending(&self) -> Option<Ending> {
        self.record.ending()
    }

    /// The step that [`Receipt::digest`] is about.
    pub fn step(&self) -> Option<&Step> {
        self.record.plan.steps.get(self.record.steps_begun().checked_sub(1)?)
    }

    pub fn steps_not_begun(&self) -> &[Step] {
        &self.record.plan.steps[self.record.steps_begun()..]
    }

    pub fn millis(&self) -> u64 {
        self.record.outcomes.iter().map(|outcome| outcome.millis).sum()
    }
}
