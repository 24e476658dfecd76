//! One list of all that a job warns of.
//!
//! Code warns through `tracing::warn!`. A [`Warnings`] stands between that and the log, and keeps each text once.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tracing::field::Field;
use tracing::span::{Attributes, Id, Record};
use tracing::subscriber::Interest;
use tracing::{Dispatch, Event, Level, Metadata, Subscriber, dispatcher};

/// The warnings that have been logged on the threads that it listens to.
#[derive(Clone)]
pub struct Warnings {
    texts: Texts,
    listener: Dispatch,
    /// Those that were only shown, and where.
    shown: Texts,
    log: Dispatch,
}

#[derive(Clone, Default)]
struct Texts(Arc<Mutex<Vec<String>>>);

struct Listener {
    texts: Texts,
    log: Dispatch,
}

impl Warnings {
    /// Passes all events on to the calling thread's log, but for a warning that it already has.
    pub fn new() -> Self {
        let (texts, log) = (Texts::default(), dispatcher::get_default(Dispatch::clone));
        let listener = Dispatch::new(Listener { texts: texts.clone(), log: log.clone() });
        Self { texts, listener, shown: Texts::default(), log }
    }

    /// Logs a warning once, and leaves it out of the list: it holds for only some of the job's solves.
    pub fn show(&self, text: &str) {
        if self.shown.add(text.into()) {
            dispatcher::with_default(&self.log, || tracing::warn!("{text}"));
        }
    }

    /// Listens to this thread during `work`, and to those that it starts with [`inheriting`].
    pub fn during<T>(&self, work: impl FnOnce() -> T) -> T {
        dispatcher::with_default(&self.listener, work)
    }

    /// Gives the result of `work`, and what it warned of.
    pub fn of<T>(work: impl FnOnce() -> T) -> (T, Vec<String>) {
        let warnings = Self::new();
        (warnings.during(work), warnings.texts())
    }

    /// In the order in which they came.
    pub fn texts(&self) -> Vec<String> {
        self.texts.lock().clone()
    }
}

impl Default for Warnings {
    fn default() -> Self {
        Self::new()
    }
}

/// Lets `work` log from another thread as it would from this one.
pub fn inheriting<T>(work: impl FnOnce() -> T + Send) -> impl FnOnce() -> T + Send {
    let log = dispatcher::get_default(Dispatch::clone);
    move || dispatcher::with_default(&log, work)
}

impl Texts {
    fn lock(&self) -> MutexGuard<'_, Vec<String>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Says whether the text is new.
    fn add(&self, text: String) -> bool {
        let mut texts = self.lock();
        let is_new = !texts.contains(&text);
        texts.extend(is_new.then_some(text));
        is_new
    }
}

impl Subscriber for Listener {
    fn register_callsite(&self, _: &'static Metadata<'static>) -> Interest {
        Interest::sometimes()
    }

    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.is_event() && *metadata.level() == Level::WARN || self.log.enabled(metadata)
    }

    fn event(&self, event: &Event) {
        let is_new = *event.metadata().level() != Level::WARN || self.texts.add(message(event));
        if is_new && self.log.enabled(event.metadata()) {
            self.log.event(event);
        }
    }

    fn new_span(&self, span: &Attributes) -> Id {
        self.log.new_span(span)
    }

    fn record(&self, span: &Id, values: &Record) {
        self.log.record(span, values);
    }

    fn record_follows_from(&self, span: &Id, follows: &Id) {
        self.log.record_follows_from(span, follows);
    }

    fn enter(&self, span: &Id) {
        self.log.enter(span);
    }

    fn exit(&self, span: &Id) {
        self.log.exit(span);
    }

    fn clone_span(&self, span: &Id) -> Id {
        self.log.clone_span(span)
    }

    fn try_close(&self, span: Id) -> bool {
        self.log.try_close(span)
    }
}

fn message(event: &Event) -> String {
    let mut text = String::new();
    event.record(&mut |field: &Field, value: &dyn fmt::Debug| {
        if field.name() == "message" {
            text = format!("{value:?}");
        }
    });
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_has_each_warning_of_its_own_threads_once() {
        let (inner, outer) = Warnings::of(|| {
            tracing::warn!("first");
            tracing::info!("no warning");
            std::thread::spawn(|| tracing::warn!("another job's")).join().unwrap();
            std::thread::spawn(inheriting(|| tracing::warn!("second"))).join().unwrap();
            Warnings::of(|| ["third", "first"].map(|text| tracing::warn!("{text}"))).1
        });
        assert_eq!(inner, ["third", "first"]);
        assert_eq!(outer, ["first", "second", "third"]);
    }
}
