//! Shows a person that slow work is under way. It draws on standard error, and only if that is a terminal.

use std::io::{self, IsTerminal};
use std::sync::OnceLock;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use graphflow_engine::Progress;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// Work that ends sooner shows nothing, so that nothing flickers.
const DELAY: Duration = Duration::from_millis(300);
const FRAME: Duration = Duration::from_millis(100);

#[derive(Clone, Default)]
pub(super) struct Meter(OnceLock<ProgressBar>);

impl Meter {
    /// Leaves the line empty when it returns.
    pub(super) fn during<T>(&self, work: impl FnOnce() -> T) -> T {
        if !io::stderr().is_terminal() {
            return work();
        }
        let bar = self.0.get_or_init(|| ProgressBar::hidden().with_message("working"));
        std::thread::scope(|scope| {
            let (_working, ended) = mpsc::channel();
            scope.spawn(move || animate(bar, &ended));
            work()
        })
    }

    /// What takes the work's reports; `None` where nothing is drawn.
    pub(super) fn observer(&self) -> Option<impl Fn(Progress) + Send + Sync + use<>> {
        let bar = self.0.get()?.clone();
        Some(move |Progress { done, total, message }: Progress| {
            if bar.length() != total || bar.message() != message {
                bar.update(|state| total.into_iter().for_each(|total| state.set_len(total)));
                bar.set_message(message.to_owned());
            }
            bar.set_position(done);
        })
    }
}

fn animate(bar: &ProgressBar, ended: &Receiver<()>) {
    let goes_on_for = |time| ended.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
    if !goes_on_for(DELAY) {
        return;
    }
    bar.set_style(style(bar));
    bar.set_draw_target(ProgressDrawTarget::stderr());
    while goes_on_for(FRAME) {
        bar.set_style(style(bar));
        bar.tick();
    }
    bar.finish_and_clear();
}

fn style(bar: &ProgressBar) -> ProgressStyle {
    let template = if bar.length().is_some() { "{msg} {wide_bar} {percent}%" } else { "{spinner} {msg} {elapsed}" };
    ProgressStyle::with_template(template).expect("the templates are valid")
}
