//! The context that records a kernel's use of memory.
//!
//! A link is stored as pairs of columns: word `pair * N + row` holds that row's entries in columns `2 pair` and
//! `2 pair + 1`, so a group of threads loads two columns at once.

use std::cell::Cell;

use super::operation::{
    Binary, Element, Expression, Guard, LoopRange, Offset, Operation, Row, Storage, Stored, Type, Unary,
};
use super::{Index, Symbol, fresh, in_loop, index, new_variable, pure, push, real};
use crate::launch::{
    CellContext, Context, Count, Field, Float, OffDiagonal, RowContext, Scalar, TableContext, off_diagonal_words,
};

thread_local! {
    /// The address and size of the kernel's struct.
    static KERNEL: Cell<(usize, usize)> = const { Cell::new((0, 0)) };
}

#[derive(Clone, Copy)]
pub struct Recorder {
    /// Whether a group of threads shares each item, which may store only if it is live.
    grouped: bool,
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

    fn element<T>(self, storage: Storage, field: &Field<T>, component: usize, at: Index, offset: Offset) -> Element {
        let words = [&field.address, &field.stride, &field.capacity].map(|member| self.word(member));
        Element { storage, words, component, at: at.0, offset }
    }

    /// This thread's element of a number.
    fn own<T: Float>(self, field: &Field<T>, component: usize, at: Index) -> Element {
        let storage = if size_of::<T>() == size_of::<f64>() { Storage::F64 } else { Storage::F32 };
        self.element(storage, field, component, at, if self.grouped { Offset::Lane } else { Offset::None })
    }

    /// A row's entries in one pair of columns.
    fn link_pair<const N: usize>(self, links: &Field<u32>, link: Index, pair: usize, row: Row) -> Element {
        let offset = Offset::OffDiagonal { length: off_diagonal_words(N), start: pair * N, row: Some(row) };
        self.element(Storage::U32, links, 0, link, offset)
    }

    fn off_diagonal_scale<const N: usize>(self, links: &Field<u32>, link: Index) -> Element {
        let offset = Offset::OffDiagonal { length: off_diagonal_words(N), start: off_diagonal_words(N) - 1, row: None };
        self.element(Storage::U32, links, 0, link, offset)
    }

    fn store_link_row<const N: usize>(
        self,
        guard: Guard,
        links: &Field<u32>,
        link: Index,
        row: Row,
        entries: [Symbol; N],
    ) {
        for (pair, entries) in entries.chunks(2).enumerate() {
            let value = Stored::Halves(entries[0], entries[entries.len() - 1]);
            push(Operation::Store { element: self.link_pair::<N>(links, link, pair, row), value, guard });
        }
    }

    fn store_link_scale<const N: usize>(self, guard: Guard, links: &Field<u32>, link: Index, scale: Symbol) {
        push(Operation::Store {
            element: self.off_diagonal_scale::<N>(links, link),
            value: Stored::Bits(scale),
            guard,
        });
    }
}

impl Context for Recorder {
    type Real = Symbol;
    type Index = Index;

    #[inline(never)]
    fn scalar(self, scalar: &Scalar) -> Symbol {
        real(Expression::Scalar(self.word(&scalar.0)))
    }

    #[inline(never)]
    fn count(self, count: &Count) -> Index {
        index(Expression::Count(self.word(&count.0)))
    }

    #[inline(never)]
    fn load<T: Float>(self, field: &Field<T>, component: usize, at: Index) -> Symbol {
        real(Expression::Load(self.own(field, component, at)))
    }

    #[inline(never)]
    fn difference(self, field: &Field<f64>, component: usize, places: [Index; 2]) -> Symbol {
        let [from, to] = places.map(|at| pure(Type::Double, Expression::Load(self.own(field, component, at))));
        to.binary(Binary::Subtract, from)
    }

    #[inline(never)]
    fn reload<T: Float>(self, field: &Field<T>, component: usize, at: Index) -> Symbol {
        fresh(Type::Real, Expression::Reload { element: self.own(field, component, at), rows: None })
    }

    #[inline(never)]
    fn store<T: Float>(self, field: &Field<T>, component: usize, at: Index, value: Symbol) {
        let guard = if self.grouped { Guard::Live } else { Guard::Always };
        push(Operation::Store { element: self.own(field, component, at), value: Stored::Value(value), guard });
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
    fn store_off_diagonal<const N: usize>(
        self,
        links: &Field<u32>,
        sides: usize,
        cell: Index,
        side: usize,
        link: &OffDiagonal<Symbol, N, [Symbol; N]>,
    ) {
        let index = cell * sides + side;
        for row in 0..N {
            self.store_link_row(Guard::Always, links, index, Row::Fixed(row), link.columns.map(|column| column[row]));
        }
        self.store_link_scale::<N>(Guard::Always, links, index, link.scale);
    }
}

impl TableContext for Recorder {
    #[inline(never)]
    fn lookup(self, table: &Field<u32>, component: usize, at: Index) -> Index {
        let entry =
            pure(Type::Unsigned, Expression::Load(self.element(Storage::U32, table, component, at, Offset::None)));
        index(Expression::Unary(Unary::Copy, entry))
    }
}

impl RowContext for Recorder {
    #[inline(never)]
    fn zero(self) -> Symbol {
        real(Expression::Integer(0))
    }

    #[inline(never)]
    fn spread<const N: usize>(self, field: &Field<f32>, at: Index) -> [Symbol; N] {
        std::array::from_fn(|lane| self.lane(self.load(field, 0, at), lane))
    }

    #[inline(never)]
    fn reload_rows<const N: usize>(self, field: &Field<f32>, at: Index) -> Symbol {
        fresh(Type::Real, Expression::Reload { element: self.own(field, 0, at), rows: Some(N) })
    }

    #[inline(never)]
    fn store_rows<const N: usize>(self, field: &Field<f32>, at: Index, value: Symbol) {
        push(Operation::Store {
            element: self.own(field, 0, at),
            value: Stored::Value(value),
            guard: Guard::LiveRows(N),
        });
    }

    #[inline(never)]
    fn lane(self, value: Symbol, lane: usize) -> Symbol {
        real(Expression::Broadcast { value, lane })
    }

    #[inline(never)]
    fn on_lane(self, lane: usize, yes: Symbol, no: Symbol) -> Symbol {
        real(Expression::OnLane { lane, yes, no })
    }

    #[inline(never)]
    fn load_off_diagonal<const N: usize>(self, links: &Field<u32>, link: Index) -> OffDiagonal<Symbol, N> {
        let word = |element| pure(Type::Unsigned, Expression::Load(element));
        let column = |c: usize| {
            real(Expression::Half { word: word(self.link_pair::<N>(links, link, c / 2, Row::OfLane)), which: c % 2 })
        };
        let scale = word(self.off_diagonal_scale::<N>(links, link)).unary(Unary::FromBits);
        OffDiagonal { columns: std::array::from_fn(column), scale }
    }

    #[inline(never)]
    fn store_off_diagonal<const N: usize>(self, links: &Field<u32>, link: Index, value: &OffDiagonal<Symbol, N>) {
        self.store_link_row(Guard::LiveRows(N), links, link, Row::OfLane, value.columns);
        self.store_link_scale::<N>(Guard::LiveFirst, links, link, value.scale);
    }

    fn repeat<const N: usize>(
        self,
        from: Index,
        to: Index,
        carried: &mut [Symbol; N],
        body: impl Fn(Index, &mut [Symbol; N]),
    ) {
        let variables = carried.map(|initial| {
            let variable = new_variable();
            push(Operation::Declare { variable, initial });
            variable
        });
        let live = fresh(Type::Mask, Expression::Live);
        let range = LoopRange { counter: new_variable(), end: to.0 };
        in_loop(Operation::Loop { range, from: from.0, live }, || {
            let mut values = variables.map(|variable| fresh(Type::Real, Expression::Unary(Unary::Copy, variable)));
            body(index(Expression::LoopIndex(range)), &mut values);
            for (variable, value) in variables.into_iter().zip(values) {
                push(Operation::Carry { range, variable, value });
            }
        });
        *carried = variables;
    }
}
