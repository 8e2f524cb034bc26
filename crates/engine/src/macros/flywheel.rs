//! `graphflow flywheel`: the health of the journal.

use std::time::Duration;

use graphflow_habits::HabitError;
use serde_json::json;

use crate::wording::counted;
use crate::{Context, Engine, Format, Reply, Status};

const DAY_SECONDS: f64 = 86_400.0;

impl Engine {
    /// Describes the journal as it was before any pruning.
    pub fn flywheel(&self, ttl_days: f64, prune: bool, context: &Context) -> Reply {
        match Duration::try_from_secs_f64(ttl_days * DAY_SECONDS).ok().filter(|_| ttl_days > 0.0) {
            Some(limit) => {
                self.health(limit, prune, context.format).unwrap_or_else(|error| Reply::error(context.format, error))
            }
            None => {
                Reply::usage(context.format, format!("--ttl-days must be a positive number of days, not {ttl_days}"))
            }
        }
    }

    fn health(&self, limit: Duration, prune: bool, format: Format) -> Result<Reply, HabitError> {
        let habits = self.habits()?;
        let health = habits.health()?;
        let in_days = |age: Duration| age.as_secs_f64() / DAY_SECONDS;
        let (pending, ttl_days) = (health.pending.len(), in_days(limit));
        let failing = health.pending.iter().filter(|episode| episode.has_failed).count();
        let overdue = health.pending.iter().filter(|episode| episode.age > limit).count();
        let oldest = health.pending.first().map(|episode| in_days(episode.age));
        let pruned = if prune && overdue > 0 { habits.prune(limit)? } else { 0 };
        let text = || {
            let unreadable = counted(health.unreadable_lines, "unreadable line");
            let lines = [
                Some(format!("OK journal of {}, {unreadable}", counted(health.events, "event"))),
                Some(format!("pending episodes: {pending} (unverified={}, failing={failing})", pending - failing)),
                oldest.map(|days| format!("oldest pending age: {days:.1} days")),
                Some(format!("over TTL ({ttl_days} days): {overdue}")),
                prune.then(|| {
                    format!("OK [flywheel-pruned] pruned={pruned} kept={}", health.events.saturating_sub(pruned))
                }),
            ];
            lines.into_iter().flatten().collect::<Vec<_>>().join("\n")
        };
        let json = || {
            json!({
                "events": health.events,
                "unreadable_lines": health.unreadable_lines,
                "pending": pending,
                "statuses": {"unverified": pending - failing, "failing": failing},
                "oldest_days": oldest,
                "ttl_days": ttl_days,
                "over_ttl": overdue,
                "pruned": pruned,
            })
        };
        Ok(Reply::new(format, Status::Done, text, json))
    }
}
