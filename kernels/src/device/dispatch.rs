//! Handing a launch of each shape to a device's back end.

use std::time::Instant;

use super::{Device, Domain, Items, Step};
use crate::backend::Backend;
use crate::backend::cuda::{self, Arguments, Program, source};
use crate::error::Result;
use crate::launch::{CellKernel, FaceKernel, Kernel, LineKernel, Lines, ListKernel, Reduction, RowKernel};
use crate::memory::Buffer;
use crate::memory::paging::Coverage;
use crate::memory::transfers::{TransferDirection, TransferKind};

impl Device {
    pub(crate) fn cells<Kernel: CellKernel<K>, const K: usize>(
        &self,
        domain: &Domain,
        kernel: &Kernel,
    ) -> Result<[f64; K]> {
        let (program, mut totals) = (|| source::cells(kernel), [0.0; K]);
        if self.traces(kernel, &program, &|| Items::Cells(domain.portions.clone()), K) {
            return Ok(totals);
        }
        self.launch(kernel, &program, domain.coverage(), &mut |own| match self.backend() {
            Backend::Cpu(cpu) => {
                totals = cpu.cells(&domain.tiles, own);
                Ok(())
            }
            Backend::Gpu(gpu) => gpu.map(
                Arguments::new(own, &program),
                domain.cell_count,
                Some((domain.table.field(), domain.portions.len())),
                &mut totals,
            ),
        })?;
        Ok(self.over_ranks(Kernel::REDUCTION, totals))
    }

    pub(crate) fn faces<const D: usize, const N: usize>(
        &self,
        domain: &Domain,
        kernel: &impl FaceKernel<D, N>,
    ) -> Result<()> {
        let program = || source::faces(kernel);
        if self.traces(kernel, &program, &|| Items::Faces(domain.portions.clone()), 0) {
            return Ok(());
        }
        self.launch(kernel, &program, domain.coverage(), &mut |own| match self.backend() {
            Backend::Cpu(cpu) => {
                cpu.faces(&domain.portions, own);
                Ok(())
            }
            Backend::Gpu(gpu) => gpu.faces(Arguments::new(own, &program), &domain.portions, &domain.tilings),
        })
    }

    pub(crate) fn list<const K: usize>(&self, count: usize, kernel: &impl ListKernel<K>) -> Result<[f64; K]> {
        let (program, mut totals) = (|| source::list(kernel), [0.0; K]);
        if self.traces(kernel, &program, &|| Items::List(count), K) {
            return Ok(totals);
        }
        self.launch(kernel, &program, Coverage::Items(count), &mut |own| match self.backend() {
            Backend::Cpu(cpu) => {
                totals = cpu.list(count, own);
                Ok(())
            }
            Backend::Gpu(gpu) => gpu.map(Arguments::new(own, &program), count, None, &mut totals),
        })?;
        Ok(self.over_ranks(Reduction::Sum, totals))
    }

    pub(crate) fn rows(&self, count: usize, kernel: &impl RowKernel) -> Result<()> {
        let program = || source::rows(kernel);
        self.launch(kernel, &program, Coverage::Most, &mut |own| match self.backend() {
            Backend::Cpu(cpu) => {
                cpu.rows(count, own);
                Ok(())
            }
            Backend::Gpu(gpu) => gpu.rows(Arguments::new(own, &program), count, kernel.weight()),
        })
    }

    pub(crate) fn lines<const N: usize>(&self, lines: &Lines, kernel: &impl LineKernel<N>) -> Result<()> {
        let program = || source::lines(kernel);
        self.launch(kernel, &program, Coverage::Most, &mut |own| match self.backend() {
            Backend::Cpu(cpu) => {
                cpu.lines(lines, own);
                Ok(())
            }
            Backend::Gpu(gpu) => gpu.lines(Arguments::new(own, &program), lines),
        })
    }

    /// The scratch space that a launch over lines of this many slots needs.
    pub(crate) fn line_scratch(&self, slots: usize) -> Result<Buffer<f32>> {
        Buffer::zeros(&self.resident(), 1, if self.is_gpu() { slots * cuda::ROWS } else { 0 })
    }

    /// Says whether the launch has been noted, instead of being made.
    fn traces<Body: Kernel>(
        &self,
        kernel: &Body,
        program: &dyn Fn() -> Program,
        items: &dyn Fn() -> Items,
        totals: usize,
    ) -> bool {
        let is_tracing = self.trace().is_on();
        if is_tracing {
            let (tapes, words) = Arguments::new(&mut { *kernel }, program).record();
            self.trace().add(Step::Launch { tapes, words, items: items(), totals });
        }
        is_tracing
    }

    /// Runs a copy of the kernel whose fields are where the device can reach them.
    fn launch<Body: Kernel>(
        &self,
        kernel: &Body,
        program: &dyn Fn() -> Program,
        coverage: Coverage,
        run: &mut dyn FnMut(&mut Body) -> Result<()>,
    ) -> Result<()> {
        self.launch_in_place(&mut { *kernel }, &|own, program| Arguments::new(own, program), program, coverage, run)
    }

    /// The same with arguments that are the launch's own.
    pub(super) fn launch_in_place<Body: ?Sized>(
        &self,
        own: &mut Body,
        arguments: &dyn for<'a> Fn(&'a mut Body, &'a dyn Fn() -> Program) -> Arguments<'a>,
        program: &dyn Fn() -> Program,
        coverage: Coverage,
        run: &mut dyn FnMut(&mut Body) -> Result<()>,
    ) -> Result<()> {
        if let Some(recorded) = &self.recorded_sources {
            recorded.add(arguments(own, program).key, program());
        }
        let started = self.slowdown.as_ref().map(|slowdown| (slowdown, Instant::now()));
        match &self.memory.pager {
            None => run(own)?,
            Some(pager) => {
                let bindings = pager.bind(self.backend(), &mut arguments(own, program), coverage)?;
                run(own).and(pager.unbind(self.backend(), bindings))?;
            }
        }
        started.into_iter().for_each(|(slowdown, started)| slowdown.delay(started));
        Ok(())
    }

    /// The sums of so many numbers of each rank.
    pub(crate) fn sums_over_ranks(&self, own: &[f64]) -> Vec<f64> {
        let Some(halo_context) = self.halo_context() else { return own.to_vec() };
        let all = halo_context.cluster.transport.gather(own);
        (0..own.len()).map(|entry| all.iter().skip(entry).step_by(own.len()).sum()).collect()
    }

    /// Every rank combines all ranks' totals in the same order, so that all get the same bits.
    fn over_ranks<const K: usize>(&self, reduction: Reduction, totals: [f64; K]) -> [f64; K] {
        self.memory.counters.count(TransferDirection::Down, TransferKind::Scalars, size_of_val(&totals));
        match self.halo_context().filter(|_| K > 0) {
            Some(halo_context) => reduction.fold(halo_context.cluster.transport.gather(&totals).chunks(K)),
            None => totals,
        }
    }
}
