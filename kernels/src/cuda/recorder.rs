//! The context that records a kernel's use of memory.
//!
//! A link is stored as pairs of columns: word `pair * N + row` holds that row's entries in columns `2 pair` and
//! `2 pair + 1`, so a group of threads loads two columns at once.

use std::cell::Cell;
use std::fmt::{self, Display};

use super::access::{Touch, Use};
use super::tape::{self, Index, Symbol};
use crate::launch::{CellContext, Context, Count, Link, RowContext, Scalar, TableContext, link_words};
use crate::memory::{Field, Float};

thread_local! {
    /// The address and size of the kernel's struct.
    static KERNEL: Cell<(usize, usize)> = const { Cell::new((0, 0)) };
}

#[derive(Clone, Copy)]
pub struct Recorder {
    /// Whether a group of threads shares each item, with `live` saying if it may store.
    grouped: bool,
}

/// An element of a field, which shows as the C that names it.
struct Element {
    kind: &'static str,
    words: [usize; 3],
    size: usize,
    component: usize,
    at: String,
}

impl Element {
    fn touch(&self, kind: Use) -> Touch {
        Touch { words: self.words, size: self.size, component: self.component, kind }
    }

    /// Its value, as a variable of this type. The launch does not write it.
    fn read(&self, variable: &str) -> Symbol {
        let Self { kind, words: [address, stride, _], component, at, .. } = self;
        let read =
            format!("read<{kind}, REUSE_{address}>(args.word[{address}], {component} * args.word[{stride}], {at})");
        tape::touching(self.touch(Use::Load), || tape::pure(variable, read))
    }
}

impl Display for Element {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { kind, words: [address, stride, _], component, at, .. } = self;
        write!(formatter, "(({kind}*)args.word[{address}] + {component} * args.word[{stride}])[{at}]")
    }
}

impl Recorder {
    /// It serves until the thread makes another.
    pub fn new<K>(kernel: &K, grouped: bool) -> Self {
        KERNEL.set((std::ptr::from_ref(kernel).addr(), size_of::<K>()));
        Self { grouped }
    }

    /// The number of the launch argument that is this member of the kernel's struct.
    fn word<T>(self, member: &T) -> usize {
        const { assert!(size_of::<T>() == 8 && align_of::<T>() == 8) };
        let offset = std::ptr::from_ref(member).addr().wrapping_sub(KERNEL.get().0);
        assert!(offset < KERNEL.get().1, "a kernel read a copy of one of its members");
        offset / 8
    }

    fn element<T>(self, kind: &'static str, field: &Field<T>, component: usize, at: impl Display) -> Element {
        let words = [&field.address, &field.stride, &field.capacity].map(|member| self.word(member));
        Element { kind, words, size: size_of::<T>(), component, at: at.to_string() }
    }

    /// This thread's element of a number.
    fn own<T: Float>(self, field: &Field<T>, component: usize, at: Index) -> Element {
        self.element(T::C_NAME, field, component, format_args!("{at}{}", if self.grouped { " + ROW" } else { "" }))
    }

    fn link_word<const N: usize>(self, links: &Field<u32>, link: Index, word: impl Display) -> Element {
        self.element("unsigned", links, 0, format_args!("{link} * {}ull + {word}", link_words(N)))
    }

    fn store_if(self, condition: impl Display, place: Element, value: impl Display) {
        tape::touching(place.touch(Use::Store), || {
            tape::statement(format_args!("if ({condition}) {place} = {value};"))
        });
    }

    /// Stores one row of a link.
    fn store_link_row<const N: usize>(
        self,
        condition: &str,
        links: &Field<u32>,
        link: Index,
        row: impl Display,
        entries: [Symbol; N],
    ) {
        for (pair, entries) in entries.chunks(2).enumerate() {
            let word = format!("pack_halves({}, {})", entries[0], entries[entries.len() - 1]);
            self.store_if(condition, self.link_word::<N>(links, link, format_args!("{} + {row}", pair * N)), word);
        }
    }

    fn store_link_scale<const N: usize>(self, condition: &str, links: &Field<u32>, link: Index, scale: Symbol) {
        self.store_if(
            condition,
            self.link_word::<N>(links, link, link_words(N) - 1),
            format_args!("__float_as_uint({scale})"),
        );
    }
}

impl Context for Recorder {
    type Real = Symbol;
    type Index = Index;

    #[inline(never)]
    fn scalar(self, scalar: &Scalar) -> Symbol {
        tape::real(format_args!("__longlong_as_double(args.word[{}])", self.word(&scalar.0)))
    }

    #[inline(never)]
    fn count(self, count: &Count) -> Index {
        tape::index(format_args!("args.word[{}]", self.word(&count.0)))
    }

    #[inline(never)]
    fn load<T: Float>(self, field: &Field<T>, component: usize, at: Index) -> Symbol {
        self.own(field, component, at).read("real")
    }

    #[inline(never)]
    fn rise(self, field: &Field<f64>, component: usize, places: [Index; 2]) -> Symbol {
        let [from, to] = places.map(|at| self.own(field, component, at).read("double"));
        tape::real(format_args!("{to} - {from}"))
    }

    #[inline(never)]
    fn reload<T: Float>(self, field: &Field<T>, component: usize, at: Index) -> Symbol {
        let place = self.own(field, component, at);
        tape::touching(place.touch(Use::Reload), || tape::fresh("real", &place))
    }

    #[inline(never)]
    fn store<T: Float>(self, field: &Field<T>, component: usize, at: Index, value: Symbol) {
        self.store_if(if self.grouped { "live" } else { "true" }, self.own(field, component, at), value);
    }
}

impl CellContext for Recorder {
    #[inline(never)]
    fn load_record<const K: usize>(self, records: &Field<f32>, width: usize, cell: Index) -> [Symbol; K] {
        std::array::from_fn(|entry| self.load(records, 0, cell * width + entry))
    }

    #[inline(never)]
    fn store_record(self, records: &Field<f32>, width: usize, cell: Index, entries: &[Symbol]) {
        for (entry, &value) in entries.iter().enumerate() {
            self.store(records, 0, cell * width + entry, value);
        }
    }

    #[inline(never)]
    fn store_link<const N: usize>(
        self,
        links: &Field<u32>,
        sides: usize,
        cell: Index,
        side: usize,
        link: &Link<Symbol, N, [Symbol; N]>,
    ) {
        let index = cell * sides + side;
        for row in 0..N {
            self.store_link_row("true", links, index, row, link.columns.map(|column| column[row]));
        }
        self.store_link_scale::<N>("true", links, index, link.scale);
    }
}

impl TableContext for Recorder {
    #[inline(never)]
    fn lookup(self, table: &Field<u32>, component: usize, at: Index) -> Index {
        tape::index(self.element("unsigned", table, component, at).read("unsigned"))
    }
}

impl RowContext for Recorder {
    #[inline(never)]
    fn zero(self) -> Symbol {
        tape::real("0")
    }

    #[inline(never)]
    fn spread<const N: usize>(self, field: &Field<f32>, at: Index) -> [Symbol; N] {
        std::array::from_fn(|lane| self.lane(self.load(field, 0, at), lane))
    }

    #[inline(never)]
    fn reload_rows<const N: usize>(self, field: &Field<f32>, at: Index) -> Symbol {
        let place = self.own(field, 0, at);
        tape::touching(place.touch(Use::Reload), || tape::fresh("real", format_args!("ROW < {N} ? {place} : 0")))
    }

    #[inline(never)]
    fn store_rows<const N: usize>(self, field: &Field<f32>, at: Index, value: Symbol) {
        self.store_if(format_args!("live && ROW < {N}"), self.own(field, 0, at), value);
    }

    #[inline(never)]
    fn lane(self, value: Symbol, lane: usize) -> Symbol {
        tape::real(format_args!("__shfl_sync(WARP, {value}, {lane}, ROWS)"))
    }

    #[inline(never)]
    fn on_lane(self, lane: usize, yes: Symbol, no: Symbol) -> Symbol {
        tape::real(format_args!("ROW == {lane} ? {yes} : {no}"))
    }

    #[inline(never)]
    fn load_link<const N: usize>(self, links: &Field<u32>, link: Index) -> Link<Symbol, N> {
        let word = |word: String| self.link_word::<N>(links, link, word).read("unsigned");
        let column =
            |c: usize| tape::real(format_args!("unpack_half({}, {})", word(format!("{} + ROW", c / 2 * N)), c % 2));
        let scale = tape::real(format_args!("__uint_as_float({})", word((link_words(N) - 1).to_string())));
        Link { columns: std::array::from_fn(column), scale }
    }

    #[inline(never)]
    fn store_link<const N: usize>(self, links: &Field<u32>, link: Index, value: &Link<Symbol, N>) {
        self.store_link_row(&format!("live && ROW < {N}"), links, link, "ROW", value.columns);
        self.store_link_scale::<N>("live && ROW == 0", links, link, value.scale);
    }

    /// A warp loops until its longest range ends. Groups that have ended work on index 0, and keep nothing.
    fn repeat<const N: usize>(
        self,
        from: Index,
        to: Index,
        carried: &mut [Symbol; N],
        body: impl Fn(Index, &mut [Symbol; N]),
    ) {
        let variables = carried.map(|initial| {
            let variable = tape::name();
            tape::statement(format_args!("real {variable} = {initial};"));
            variable
        });
        let (outer, n) = (tape::fresh("bool", "live"), tape::name());
        tape::block(format_args!("for (unsigned {n} = {from}; __any_sync(WARP, {n} < {to}); ++{n})"), || {
            tape::statement(format_args!("const bool live = {outer} && {n} < {to};"));
            let mut values = variables.map(|variable| tape::fresh("real", variable));
            body(tape::index(format_args!("{n} < {to} ? {n} : 0")), &mut values);
            for (variable, value) in variables.iter().zip(values) {
                tape::statement(format_args!("if ({n} < {to}) {variable} = {value};"));
            }
        });
        *carried = variables;
    }
}
