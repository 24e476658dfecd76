//! The two back ends, and the streams and events that order their work.

pub mod cpu;
pub mod cuda;
mod either;
mod message;
mod stream;

pub use either::{Backend, Event};
pub use message::Message;
pub use stream::Stream;
