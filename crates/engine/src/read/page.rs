//! Text with a limit on its size.

use graphflow_read::snippet::ELLIPSIS;

/// What numbered source comes to with the usual tokenizers, rounded against us.
pub(super) const BYTES_PER_TOKEN: f64 = 3.5;

pub(super) struct Page {
    text: String,
    room: usize,
}

impl Page {
    pub(super) fn new(room: usize) -> Page {
        Page { text: String::new(), room }
    }

    /// In bytes.
    pub(super) fn room(&self) -> usize {
        self.room
    }

    /// Adds a line that no budget may drop: a heading, a count, or the notice of a cut.
    pub(super) fn state(&mut self, line: impl AsRef<str>) {
        self.room = self.room.saturating_sub(line.as_ref().len() + 1);
        self.text += line.as_ref();
        self.text.push('\n');
    }

    /// Adds a line if it fits.
    pub(super) fn offer(&mut self, line: impl AsRef<str>) -> bool {
        let fits = line.as_ref().len() < self.room;
        if fits {
            self.state(line);
        }
        fits
    }

    /// Says what was left out, and how to get it.
    pub(super) fn cut(&mut self, notice: impl AsRef<str>) {
        self.state(format!("{ELLIPSIS} {}", notice.as_ref()));
    }

    /// Takes the text so far. The room stays as it is, so parts can be written by priority and joined in another order.
    pub(super) fn take(&mut self) -> String {
        std::mem::take(&mut self.text)
    }
}

/// The first `limit` items, or all if that is only a few more: such a cut would not be worth the call that it forces.
pub(super) fn up_to_about<T>(items: &[T], limit: usize) -> &[T] {
    if items.len() <= limit.saturating_add(limit / 3) { items } else { &items[..limit] }
}
