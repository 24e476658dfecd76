//! From the steps of a trace to the stages of its derivative.

use std::collections::HashMap;

use super::colouring::colours;
use super::{Active, Direction, LinearMap, Stage};
use crate::comm::transport::Neighbour;
use crate::device::{Device, Domain, Items, Step, TapeKernel};
use crate::error::Result;
use crate::halo::Halo;
use crate::launch::{Field, Float, Portion};
use crate::memory::Buffer;
use crate::real::Real;
use crate::tape::derivative::{self, store};
use crate::tape::operation::{Element, Expression, Operation, Storage};
use crate::tape::rewrite::{rewrite, with_unique_indices};
use crate::tape::{self, Index, races};

/// No field has these addresses. They name the shadows of the sums over a cell's faces, and of the map's scratch space.
const SUMS: usize = usize::MAX;
const SCRATCH: usize = usize::MAX - 1;

impl<P: Float> LinearMap<P> {
    /// `places` is the length of a field with ghost layers. `in_passes` keeps cells from adding to their neighbours, as a GPU
    /// needs.
    pub fn new(
        device: &Device,
        steps: &[Step],
        active: &[Active],
        (direction, in_passes): (Direction, bool),
        places: usize,
    ) -> Result<Self> {
        let shadow = |field: &Active| Ok((field.address, Buffer::zeros(device, field.components, field.length)?));
        let shadows = active.iter().map(shadow).collect::<Result<_>>()?;
        let (stages, tables, totals, scratch_users) = Default::default();
        let mut builder =
            Builder { device, direction, in_passes, places, shadows, stages, tables, totals, scratch_users };
        steps.iter().try_for_each(|step| builder.add(step))?;
        builder.finish()
    }
}

struct Builder<'a, P> {
    device: &'a Device,
    direction: Direction,
    in_passes: bool,
    places: usize,
    shadows: HashMap<usize, Buffer<P>>,
    /// Those of each launch or exchange, in the trace's order.
    stages: Vec<Vec<Stage>>,
    tables: Vec<Buffer<u32>>,
    totals: Vec<Vec<f64>>,
    /// The entries of `stages` whose last three words are to be the scratch field's, and the components that each needs.
    scratch_users: Vec<[usize; 2]>,
}

impl<P: Float> Builder<'_, P> {
    const STORAGE: Storage = if size_of::<P>() == size_of::<f64>() { Storage::F64 } else { Storage::F32 };

    fn add(&mut self, step: &Step) -> Result<()> {
        match step {
            Step::Launch { tapes, words, items: Items::Cells(portions), .. } => self.cells(&tapes[0], words, portions),
            Step::Launch { tapes, words, items: Items::Faces(portions), .. } => self.faces(tapes, words, portions),
            Step::Launch { tapes, words, items: Items::List(count), totals } => {
                self.list(&tapes[0], words, *count, *totals)
            }
            Step::Exchange { neighbours, address } => self.exchange(neighbours, *address),
            Step::Feedback { weights, address } => {
                let (weights, address, totals) = (weights.clone(), *address, self.totals.len() - 1);
                self.stages.push(vec![Stage::Feedback { weights, address, totals }]);
                Ok(())
            }
        }
    }

    fn finish(mut self) -> Result<LinearMap<P>> {
        if let Some(components) = self.scratch_users.iter().map(|&[_, components]| components).max() {
            let scratch = Buffer::zeros(self.device, components, self.places)?;
            for &[user, _] in &self.scratch_users {
                for stage in &mut self.stages[user] {
                    let Stage::Cells(TapeKernel { words, .. }, _) = stage else {
                        unreachable!("only cells have passes")
                    };
                    words.truncate(words.len() - 3);
                    append(words, scratch.field());
                }
            }
            self.shadows.insert(SCRATCH, scratch);
        }
        let Self { device, direction, shadows, mut stages, tables, totals, .. } = self;
        if direction == Direction::Transposed {
            stages.reverse();
        }
        let stages = stages.into_iter().flatten().collect();
        Ok(LinearMap { device: device.clone(), direction, stages, shadows, totals, _tables: tables })
    }

    /// The derivative of a tape, and its arguments: the tape's own, the shadows', and last the adjoints of so many totals.
    fn differentiate(&self, tape: &[Operation], words: &[usize], totals: usize) -> (Vec<Operation>, Vec<usize>) {
        let (tape, mut all, mut shadows) = (with_unique_indices(tape), words.to_vec(), HashMap::new());
        for element in tape.iter().filter_map(Operation::element).filter(|element| element.storage == Storage::F64) {
            if let Some(shadow) = self.shadows.get(&words[element.words[0]]) {
                shadows.entry(element.words).or_insert_with(|| append(&mut all, shadow.field()));
            }
        }
        let shadow = |element: Element| {
            shadows.get(&element.words).map(|&words| Element { storage: Self::STORAGE, words, ..element })
        };
        let tape = match self.direction {
            Direction::Forward => derivative::tangent(&tape, &shadow),
            Direction::Transposed => derivative::transpose(&tape, &shadow, all.len()),
        };
        all.resize(all.len() + totals, 0);
        (tape, all)
    }

    fn cells(&mut self, tape: &[Operation], words: &[usize], portions: &[Portion]) -> Result<()> {
        let (tape, mut words) = self.differentiate(tape, words, 0);
        let mut tapes = vec![tape];
        if self.in_passes {
            let (passes, components) =
                races::in_passes(&tapes[0], Self::STORAGE, append(&mut words, Field::<P>::over(0, 0, 0)));
            self.scratch_users.push([self.stages.len(), components.max(1)]);
            tapes = passes;
        }
        let stage = |tape| {
            let kernel = TapeKernel::new(tape, words.clone(), Self::STORAGE == Storage::F32, 0);
            Ok(Stage::Cells(kernel, Domain::new(self.device, 2, portions.iter().cloned())?.into()))
        };
        let stages = tapes.into_iter().map(stage).collect::<Result<_>>()?;
        self.stages.push(stages);
        Ok(())
    }

    /// A sweep is taken as a map over the faces across each axis, which add to the sums of their two cells, and then one over
    /// the cells.
    fn faces(&mut self, tapes: &[Vec<Operation>], words: &[usize], portions: &[Portion]) -> Result<()> {
        let terms = tapes[1].iter().filter(|operation| matches!(operation, Operation::Output { .. })).count();
        let (unknowns, mut words) = (terms / 2, words.to_vec());
        self.shadows.insert(SUMS, Buffer::zeros(self.device, unknowns, self.places)?);
        self.clear(SUMS)?;
        let sums = append(&mut words, Field::<f64>::over(SUMS, 0, 0));
        let (sum, at) = (|unknown, Index(at)| Element::new(Storage::F64, sums, unknown, at), || parameter("at"));
        for (axis, tape) in tapes[1..].iter().enumerate() {
            let stride = || {
                tape::index(
                    [Expression::Integer(1), Expression::Parameter("stride_j"), Expression::Parameter("stride_k")]
                        [axis],
                )
            };
            let tape =
                rewrite(tape, &|own| (own == Expression::Parameter("stride")).then(|| stride().0), &|operation| {
                    let Operation::Output { entry, value, .. } = operation else {
                        unreachable!("a face stores nothing")
                    };
                    let cell = if entry < unknowns { at() - stride() } else { at() };
                    tape::push(Operation::Add { element: sum(entry % unknowns, cell), value });
                });
            let mut portions = portions.to_vec();
            portions.iter_mut().for_each(|portion| portion.cells[axis].end += 1);
            self.cells(&tape, &words, &portions)?;
        }
        let summed = |expression| match expression {
            Expression::ParameterEntry(_, unknown) => Some(tape::real(Expression::Load(sum(unknown, at())))),
            _ => None,
        };
        self.cells(&rewrite(&tapes[0], &summed, &tape::push), &words, portions)
    }

    fn list(&mut self, tape: &[Operation], words: &[usize], count: usize, totals: usize) -> Result<()> {
        let (tape, mut words) = self.differentiate(tape, words, totals);
        let ports = (totals > 0).then_some([self.totals.len(), words.len() - totals]);
        self.totals.extend(ports.map(|_| vec![0.0; totals]));
        let added = races::places_added_to(&tape);
        if added.is_empty() {
            let outputs = if self.direction == Direction::Forward { totals } else { 0 };
            self.stages.push(vec![Stage::List(TapeKernel::new(tape, words, false, outputs), count, ports)]);
            return Ok(());
        }
        let places = Buffer::<u32>::zeros(self.device, added.len(), count)?;
        let (table, item) = (append(&mut words, places.field()), Expression::Parameter("index"));
        self.device
            .tape_on_list(count, &TapeKernel::new(races::listing_places(&tape, table), words.clone(), false, 0))?;
        let fields = Vec::from_iter(added.iter().map(|&(word, _)| words[word]));
        let tape = rewrite(&tape, &|own| (own == item).then(|| lookup(table, 0).0), &tape::push);
        let mut stages = Vec::new();
        for items in colours(&fields, &places.read()?) {
            words.truncate(table[0]);
            self.add_table(&mut words, 1, &items)?;
            stages.push(Stage::List(TapeKernel::new(tape.clone(), words.clone(), false, 0), items.len(), ports));
        }
        self.stages.push(stages);
        Ok(())
    }

    /// A cell may fill several ghosts. So the values are copied into messages, in which each has one source and one target.
    fn exchange(&mut self, neighbours: &[Neighbour], address: usize) -> Result<()> {
        let (mut copies, mut routes, mut length) = ([Vec::new(), Vec::new()], Vec::new(), 0);
        for Neighbour { rank, sends, receives } in neighbours {
            let [mut sends, mut receives] = [(0, sends), (1, receives)].map(|(way, places)| {
                let slots = length..length + places.len() as u32;
                copies[way].extend(places.iter().copied().zip(slots.clone()));
                length = slots.end;
                Vec::from_iter(slots)
            });
            if self.direction == Direction::Transposed {
                std::mem::swap(&mut sends, &mut receives);
            }
            routes.push(Neighbour { rank: *rank, sends, receives });
        }
        // Any number that is no field's address names their shadow.
        let (messages, components) = (SCRATCH - 1 - self.stages.len(), self.shadows[&address].components());
        self.shadows.insert(messages, Buffer::zeros(self.device, components, length as usize)?);
        self.clear(messages)?;
        self.copy([address, messages], copies[0].iter().copied())?;
        self.stages.push(vec![Stage::Exchange(Halo::new(self.device, &routes, length as usize, 1)?, messages)]);
        self.copy([messages, address], copies[1].iter().map(|&(place, slot)| (slot, place)))
    }

    /// From places of one active field to places of another.
    fn copy(&mut self, addresses: [usize; 2], places: impl Iterator<Item = (u32, u32)>) -> Result<()> {
        let ((from, to), mut words): ((Vec<_>, Vec<_>), _) = (places.unzip(), Vec::new());
        let fields = addresses.map(|address| append(&mut words, Field::<f64>::over(address, 0, 0)));
        let table = self.add_table(&mut words, 2, &[&from[..], &to].concat())?;
        let tape = tape::record(&|| {
            for component in 0..self.shadows[&addresses[0]].components() {
                let [from, to] =
                    [0, 1].map(|end| Element::new(Storage::F64, fields[end], component, lookup(table, end).0));
                store(to, tape::real(Expression::Load(from)));
            }
        });
        self.list(&tape, &words, from.len(), 0)
    }

    /// Zeroes a shadow, which is its own transpose.
    fn clear(&mut self, address: usize) -> Result<()> {
        let (shadow, mut words) = (&self.shadows[&address], Vec::new());
        let field = append(&mut words, shadow.field());
        let tape = tape::record(&|| {
            let Index(cell) = parameter("cell");
            store(Element::new(Self::STORAGE, field, 0, cell), cell.constant(0.0));
        });
        let kernel = TapeKernel::new(tape, words, Self::STORAGE == Storage::F32, 0);
        self.stages.push(vec![Stage::Cells(kernel, Domain::flat(self.device, shadow.field().capacity)?.into())]);
        Ok(())
    }

    fn add_table(&mut self, words: &mut Vec<usize>, components: usize, indices: &[u32]) -> Result<[usize; 3]> {
        let table = Buffer::from_slice(self.device, components, indices)?;
        let field = table.field();
        self.tables.push(table);
        Ok(append(words, field))
    }
}

/// Makes a field the next launch arguments, and gives their numbers.
fn append<T>(words: &mut Vec<usize>, field: Field<T>) -> [usize; 3] {
    words.extend([field.address, field.stride, field.capacity]);
    [3, 2, 1].map(|back| words.len() - back)
}

fn parameter(name: &'static str) -> Index {
    tape::index(Expression::Parameter(name))
}

/// A list's item's entry in a component of a table.
fn lookup(table: [usize; 3], component: usize) -> Index {
    tape::index(Expression::Load(Element::new(Storage::U32, table, component, parameter("index").0)))
}
