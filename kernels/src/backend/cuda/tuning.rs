//! The ways in which a kernel can be compiled and launched. All give the same bits.

use std::fmt;

use super::access::Reuse;
use super::program::{Program, Shape};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tuning {
    /// In a block.
    pub threads: usize,
    /// The most that a thread may have.
    pub registers: usize,
    pub loads: Loads,
    /// The eighths of the blocks whose partly reused loads go past the first cache, if loads are classified.
    pub bypass: usize,
    /// Whether blocks stay on their multiprocessors and pull work.
    pub persistent: bool,
    /// Among which the lines of a launch are shared out.
    pub streams: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Loads {
    /// All go through the read-only cache.
    ReadOnly,
    /// Only reused ones do. Partly reused ones take the ordinary path, and streamed ones go past the first cache.
    Classified,
    /// The same, with texture objects for the reused ones.
    Textures,
}

const LOADS: [(Loads, &str); 3] =
    [(Loads::ReadOnly, "read-only"), (Loads::Classified, "classified"), (Loads::Textures, "textures")];
/// Statements of a kernel over faces in 3-D: a few more than the Euler equations have with MUSCL, and with WENO; and than a
/// product with a turbulence model has.
const SHORT: usize = 1600;
const MIDDLING: usize = 3500;
const LONG: usize = 5200;
/// Its loads: a few more than the Euler equations have with MUSCL, and with WENO.
const FEW_LOADS: usize = 96;
const MANY_LOADS: usize = 150;
const UNCAPPED: usize = 255;
pub const MOST_STREAMS: usize = 4;

/// The settings that the tuner varies one after another.
pub const SETTINGS: usize = 5;

impl Tuning {
    pub fn usual(shape: Shape) -> Self {
        let (threads, registers, loads) =
            if shape == Shape::Faces { (256, 128, Loads::Classified) } else { (128, UNCAPPED, Loads::ReadOnly) };
        Self { threads, registers, loads, bypass: 0, persistent: false, streams: 1 }
    }

    /// The default. A sweep over faces waits for memory. A short one hides that with more warps; one with many loads,
    /// with registers for having more of them under way.
    pub fn suiting(program: &Program) -> Self {
        let usual = Self::usual(program.shape);
        let (threads, registers) = match program {
            Program { statements: LONG.., .. } => (usual.threads, UNCAPPED),
            Program { marches: false, .. } => return usual,
            Program { statements: ..SHORT, is_single: true, .. } => (256, 64),
            Program { statements: ..SHORT, loads: ..FEW_LOADS, .. } => (320, 96),
            Program { statements: ..MIDDLING, is_single: true, .. } => (256, 80),
            Program { loads: MANY_LOADS.., .. } => (384, 168),
            _ => (usual.threads, usual.registers),
        };
        Self { threads, registers, ..usual }
    }

    /// This tuning, changed by a list such as `threads=128,loads=textures`. What a shape cannot change stays.
    pub fn with(mut self, changes: &str, shape: Shape) -> Option<Self> {
        for change in changes.split(',').filter(|change| !change.trim().is_empty()) {
            let (name, value) = change.split_once('=').map(|(name, value)| (name.trim(), value.trim()))?;
            let number = |allowed: &dyn Fn(&usize) -> bool| value.parse().ok().filter(allowed);
            match name {
                "threads" => self.threads = number(&|threads| [64, 128, 192, 256, 320, 384].contains(threads))?,
                "registers" => self.registers = number(&|registers| (32..=UNCAPPED).contains(registers))?,
                "loads" => self.loads = LOADS.iter().find(|(_, name)| *name == value)?.0,
                "bypass" => self.bypass = number(&|&eighths| eighths <= 8)?,
                "persistent" => self.persistent = number(&|&on| on <= 1)? == 1,
                "streams" => self.streams = number(&|streams| (1..=MOST_STREAMS).contains(streams))?,
                _ => return None,
            }
        }
        // The order of a sum must not change.
        let threads = if shape == Shape::Reduction { Self::usual(shape).threads } else { self.threads };
        Some(Self { threads, streams: if shape == Shape::Lines { self.streams } else { 1 }, ..self })
    }

    /// The other values of one of the [`SETTINGS`] that are worth a trial.
    pub fn neighbours(self, setting: usize, program: &Program) -> Vec<Self> {
        let has = |reuse| program.reads(reuse).next().is_some();
        let mut changes = match (setting, program.shape) {
            (0, Shape::Faces) => vec!["threads=128", "threads=256", "threads=320", "threads=384"],
            (0, _) => vec!["threads=64", "threads=256"],
            (1, Shape::Faces) => {
                vec!["registers=64", "registers=80", "registers=96", "registers=128", "registers=168", "registers=255"]
            }
            (1, _) => vec!["registers=64", "registers=96", "registers=128"],
            (2, _) => vec!["loads=read-only", "loads=classified"],
            (3, _) => vec!["persistent=1"],
            _ => vec!["streams=2", "streams=4"],
        };
        if setting == 2 {
            changes.extend(has(Reuse::Reused).then_some("loads=textures"));
            let shares = ["loads=classified,bypass=4", "loads=classified,bypass=8"];
            changes.extend(shares.into_iter().filter(|_| has(Reuse::Partly)));
        }
        let changed = changes.into_iter().filter_map(|change| self.with(change, program.shape));
        let mut neighbours: Vec<_> = changed.filter(|other| other.code() != self.code()).collect();
        neighbours.dedup_by_key(|tuning| tuning.code());
        neighbours
    }

    /// A cap on registers counts only by the blocks that it makes room for.
    fn code(self) -> Self {
        Self {
            registers: if self.registers == UNCAPPED { 1 } else { (65536 / self.registers / self.threads).max(1) },
            ..self
        }
    }

    /// The whole source of a kernel with this tuning.
    pub fn source(self, program: &Program) -> String {
        format!("// {}\n{}{}", program.name, self.definitions(), program.text)
    }

    /// What the skeletons read.
    fn definitions(self) -> String {
        let Self { threads, registers, loads, bypass, persistent, .. } = self;
        let blocks =
            if registers == UNCAPPED { "1".into() } else { format!("max_of(65536 / {registers} / (threads), 1)") };
        let flags = [("CLASSIFIED", loads != Loads::ReadOnly), ("TEXTURES", loads == Loads::Textures)];
        let flags = flags.into_iter().chain([("PERSISTENT", persistent)]);
        let flags: String = flags.map(|(name, on)| format!("#define {name} {}\n", u8::from(on))).collect();
        format!(
            "#define THREADS {threads}\n#define BLOCKS_FOR_REGISTERS(threads) {blocks}\n#define BYPASS {bypass}\n{flags}"
        )
    }
}

impl fmt::Display for Tuning {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { threads, registers, loads, bypass, persistent, streams } = *self;
        let (loads, persistent) = (LOADS[loads as usize].1, u8::from(persistent));
        write!(formatter, "threads={threads},registers={registers},loads={loads},bypass={bypass},")?;
        write!(formatter, "persistent={persistent},streams={streams}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tuning_reads_back_from_its_text_and_nonsense_does_not() {
        let usual = Tuning::usual(Shape::Lines);
        let changed = usual.with("threads=64, loads=textures,bypass=3,persistent=1,streams=4,", Shape::Lines).unwrap();
        assert!(changed != usual && usual.with(&changed.to_string(), Shape::Lines) == Some(changed));
        assert_eq!(usual.with("threads=64,streams=2", Shape::Reduction), Some(usual));
        for nonsense in ["threads=100", "threads", "colour=1", "loads=fast", "streams=0"] {
            assert_eq!(usual.with(nonsense, Shape::Lines), None);
        }
    }
}
