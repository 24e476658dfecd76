//! Ranks that are threads of this process: bytes between them.

use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

/// A rank looks for a message for this long before it sleeps. Waking takes longer than most waits within a step.
const SPIN: Duration = Duration::from_millis(3);
const SLEEP: Duration = Duration::from_millis(100);

#[derive(Debug)]
pub struct ThreadComm {
    count: usize,
    /// From each rank to each.
    channels: Vec<Channel>,
    failure: OnceLock<String>,
}

#[derive(Debug)]
struct Channel(Sender<Vec<u8>>, Mutex<Receiver<Vec<u8>>>);

/// What a rank unwinds with once any has failed.
struct Aborted(String);

/// Does work that may involve ranks that are threads, and gives the message of a rank that could not go on.
pub fn catch_abort<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        payload.downcast::<Aborted>().map_or_else(|other| panic::resume_unwind(other), |abandoned| abandoned.0)
    })
}

/// To the nearest [`catch_abort`], with no panic message.
pub fn unwind(message: String) -> ! {
    panic::resume_unwind(Box::new(Aborted(message)))
}

impl ThreadComm {
    /// It lasts as long as the process, so that its ranks can be copied as freely as those of MPI. It is small.
    pub fn new(count: usize) -> &'static Self {
        let channels =
            (0..count * count).map(|_| mpsc::channel()).map(|(sender, receiver)| Channel(sender, receiver.into()));
        Box::leak(Box::new(Self { count, channels: channels.collect(), failure: OnceLock::new() }))
    }

    /// Makes every rank unwind at its next wait. The first message is kept.
    pub fn fail(&self, message: String) {
        self.failure.get_or_init(|| message);
    }

    pub fn abort(&self, message: String) -> ! {
        unwind(self.failure.get_or_init(|| message).clone())
    }

    pub fn send(&self, [from, to]: [usize; 2], bytes: Vec<u8>) {
        self.channels[from * self.count + to].0.send(bytes).expect("a communicator keeps its receivers");
    }

    pub fn try_receive(&self, [from, to]: [usize; 2]) -> Option<Vec<u8>> {
        self.unwind_on_failure();
        self.channels[from * self.count + to].1.lock().ok()?.try_recv().ok()
    }

    pub fn receive(&self, way @ [from, to]: [usize; 2]) -> Vec<u8> {
        let started = Instant::now();
        loop {
            if let Some(bytes) = self.try_receive(way) {
                return bytes;
            } else if started.elapsed() < SPIN {
                std::thread::yield_now();
                continue;
            }
            let receiver = self.channels[from * self.count + to].1.lock().expect("nothing panics while it waits");
            match receiver.recv_timeout(SLEEP) {
                Ok(bytes) => return bytes,
                Err(RecvTimeoutError::Timeout | RecvTimeoutError::Disconnected) => {}
            }
        }
    }

    pub fn all_to_all(&self, rank: usize, messages: impl Iterator<Item = Vec<u8>>) -> Vec<Vec<u8>> {
        messages.enumerate().for_each(|(to, bytes)| self.send([rank, to], bytes));
        (0..self.count).map(|from| self.receive([from, rank])).collect()
    }

    fn unwind_on_failure(&self) {
        if self.failure.get().is_some() {
            self.abort(String::new());
        }
    }
}
