//! What a turbulence model is to the rest of the solver.

pub use crate::physics::state::{MOST_TURBULENCE_EQUATIONS, Unknowns};
use crate::physics::viscous::VelocityGradient;
use crate::physics::{PerfectGas, State, TransportProperties};
use crate::real::{Dual, Real, Vector, each};

/// Up to three transport equations, and the eddy viscosity that follows from them.
///
/// A value of the type holds the model's settings. Every method that takes a [`Real`] must be `#[inline(always)]`. In
/// [`Unknowns`], the entries past the model's own mean nothing.
pub trait TurbulenceModel: Copy + Sync + 'static {
    /// The number of its unknowns.
    const EQUATIONS: usize;
    /// Whether cells keep a [`Closure`].
    const HAS_CLOSURE: bool = false;
    /// Whether its sources read [`Local::strain`].
    const READS_STRAIN: bool = false;

    /// It must be `#[inline(always)]` too, since kernels branch on it.
    fn properties(self) -> ModelProperties;

    /// Its unknowns in a free stream of this Mach number, and so at the boundaries where the flow enters.
    fn free_stream(self, levels: FreeStreamTurbulence, mach: f64) -> Unknowns<f64>;

    /// The settings for a coarse grid, which only gives a finer one its start.
    fn coarse(self) -> Self {
        self
    }

    /// Whether the stress follows the quadratic constitutive relation.
    #[inline(always)]
    fn has_qcr(self) -> bool {
        false
    }

    /// What a cell's gradients and wall distance add to its state, for the eddy viscosity and for its faces.
    #[inline(always)]
    fn closure<R: Real, const D: usize>(self, _: &PerfectGas<R>, local: &Local<R>, _: impl Cell<R, D>) -> Closure<R> {
        local.closure
    }

    fn eddy_viscosity<R: Real>(
        gas: &PerfectGas<R>,
        density_and_viscosity: [R; 2],
        unknowns: Unknowns<R>,
        limiter: R,
    ) -> R;

    /// All that the sources read beyond [`Local`]. The preconditioner holds these fixed.
    fn source_inputs<R: Real, const D: usize>(self, local: &Local<R>, cell: impl Cell<R, D>) -> SourceInputs<R>;

    /// In a unit volume.
    fn sources<R: Real>(self, gas: &PerfectGas<R>, local: &Local<R>, inputs: SourceInputs<R>) -> Unknowns<R>;

    /// The preconditioner's derivative of each equation's residual, for the sources' part, along the tangent of `local`.
    /// `own` is the equation whose unknown that is, if any.
    #[inline(always)]
    fn source_derivatives<R: Real>(
        self,
        gas: &PerfectGas<Dual<R>>,
        local: &Local<Dual<R>>,
        inputs: SourceInputs<Dual<R>>,
        _own: Option<usize>,
    ) -> Unknowns<R> {
        let sources = self.sources(gas, local, inputs);
        each!(|n| -sources[n].tangent())
    }

    /// What a unit area of a face adds by diffusion to the residuals of its two cells.
    fn diffusion<R: Real>(gas: &PerfectGas<R>, face: &Diffusion<R>) -> Unknowns<[R; 2]>;

    /// A factor on that part of a face's gradient of the unknown `n` that does not come from its own two cells.
    #[inline(always)]
    fn gradient_damping<R: Real>(_n: usize, _cells: [R; 2]) -> Option<R> {
        None
    }

    /// The ghost beyond a no-slip wall. By default each unknown is zero on the wall.
    #[inline(always)]
    fn wall_ghost<R: Real>(_: &PerfectGas<R>, inside: &WallCell<R>) -> Unknowns<R> {
        each!(|n| -inside.unknowns[n])
    }

    /// The values to start from: of the free stream's in a `cold` start, or of those of a coarser grid.
    #[inline(always)]
    fn initial<R: Real>(_: &PerfectGas<R>, unknowns: Unknowns<R>, _inv_wall_dist_sq: R, _cold: bool) -> Unknowns<R> {
        unknowns
    }

    /// The size of each unknown, and of its equation, in the linear solver. It must keep the entries of a block within the
    /// range of half precision.
    fn units<R: Real>(gas: &PerfectGas<R>, unknowns: Unknowns<R>) -> Unknowns<R>;

    /// The positive values that a change of each unknown is compared with.
    fn change_scales<R: Real>(gas: &PerfectGas<R>, unknowns: Unknowns<R>) -> Unknowns<R>;

    /// The same for each residual, in the solver's norm.
    #[inline(always)]
    fn residual_scales<R: Real>(gas: &PerfectGas<R>, unknowns: Unknowns<R>) -> Unknowns<R> {
        Self::change_scales(gas, unknowns)
    }

    /// The size below which an unknown's [growth](crate::physics::step::growth_rates) no longer shortens the step. By default
    /// that is its scale at zero; it must be less if growth from so little decides the answer.
    #[inline(always)]
    fn negligible<R: Real>(gas: &PerfectGas<R>) -> Unknowns<R> {
        Self::change_scales(gas, [gas.gamma.constant(0.0); _])
    }

    /// The least and the greatest change of each unknown in one step.
    fn change_limits<R: Real>(gas: &PerfectGas<R>, unknowns: Unknowns<R>) -> Unknowns<[R; 2]>;
}

/// What the set-up needs to know of a model.
#[derive(Clone, Copy, Debug)]
pub struct ModelProperties {
    /// As results and checkpoints name them.
    pub unknowns: &'static [&'static str],
    /// The keys of `[turbulence]` that set its free stream.
    pub free_stream_keys: &'static [&'static str],
    /// Whether it resolves eddies, and so needs three dimensions, time, and [`Cell::spacing`].
    pub resolves_eddies: bool,
    /// Whether it calls [`Cell::velocity_gradient_rate`].
    pub reads_gradient_rate: bool,
    /// Whether it predicts transition, and so reads [`Cell::wall_normal`].
    pub predicts_transition: bool,
    /// A factor on the steps of defect correction, below 1 if whole ones would set the flow oscillating.
    pub relaxation: f64,
    /// Linear iterations of a usual steady run, for predicting its time.
    pub usual_iterations: u16,
}

impl ModelProperties {
    pub const NONE: Self = Self {
        unknowns: &[],
        free_stream_keys: &[],
        resolves_eddies: false,
        reads_gradient_rate: false,
        predicts_transition: false,
        relaxation: 1.0,
        usual_iterations: 100,
    };
}

/// The levels that a case gives.
#[derive(Clone, Copy, Debug)]
pub struct FreeStreamTurbulence {
    pub nu_tilde_ratio: f64,
    pub intensity: Option<f64>,
    pub viscosity_ratio: f64,
}

/// Functions of a cell's gradients that the preconditioner does not differentiate.
#[derive(Clone, Copy, Debug)]
pub struct Closure<R> {
    /// A blending function, which faces read too.
    pub blending: R,
    /// A value that bounds the eddy viscosity.
    pub limiter: R,
}

/// The values of a cell by which the preconditioner differentiates its sources.
#[derive(Clone, Copy)]
pub struct Local<R> {
    pub density: R,
    pub viscosity: R,
    pub unknowns: Unknowns<R>,
    /// Magnitudes.
    pub vorticity: R,
    pub strain: R,
    pub closure: Closure<R>,
}

pub type SourceInputs<R> = [R; 4];

/// What else a model can ask of a cell. Only what it asks for is read.
pub trait Cell<R, const D: usize>: Copy {
    /// One over the square of the distance to the nearest wall.
    fn inv_wall_dist_sq(self) -> R;
    /// The unit normal of the nearest wall, of either sign.
    fn wall_normal(self) -> Vector<R, D>;
    /// 1 behind a trip, and else 0.
    fn behind_trip(self) -> R;
    /// The model's unknown `n` in the neighbours that the flow comes from.
    fn upstream(self, n: usize) -> R;
    /// The factor on production: 0 ahead of a trip, and else 1.
    fn intermittency(self) -> R;
    /// How strong a shock lies in it, from 0 to 1, if the scheme has a sensor for them.
    fn shock(self) -> Option<R>;
    /// Its longest side.
    fn spacing(self) -> R;
    /// Of the model's unknown `n`.
    fn gradient(self, n: usize) -> Vector<R, D>;
    fn velocity_gradient(self) -> VelocityGradient<R, D>;
    /// The next two are not known yet while the [`Closure`] is formed. This is the material derivative of the last.
    fn velocity_gradient_rate(self) -> VelocityGradient<R, D>;
    fn eddy_viscosity(self) -> R;
}

/// What diffusion reads of a face.
pub struct Diffusion<'a, R> {
    /// Of its two cells.
    pub properties: [&'a TransportProperties<R>; 2],
    pub unknowns: [Unknowns<R>; 2],
    /// On the face: molecular and eddy.
    pub viscosities: [R; 2],
    /// Along its normal, from the first cell to the second.
    pub derivatives: Unknowns<R>,
}

/// The cell beside a no-slip wall.
pub struct WallCell<R> {
    pub unknowns: Unknowns<R>,
    pub kinematic_viscosity: R,
    pub inv_wall_dist_sq: R,
}

impl<R: Real> Local<R> {
    #[inline(always)]
    pub fn new<const D: usize, const N: usize>(
        [density, viscosity]: [R; 2],
        w: State<R, D, N>,
        gradient: &VelocityGradient<R, D>,
        closure: Closure<R>,
    ) -> Self {
        let (vorticity, strain) = (gradient.vorticity(), gradient.strain());
        Self { density, viscosity, unknowns: w.turbulence(), vorticity, strain, closure }
    }
}

impl<R: Real> TransportProperties<R> {
    #[inline(always)]
    pub fn new<T: TurbulenceModel, const D: usize, const N: usize>(
        gas: &PerfectGas<R>,
        w: State<R, D, N>,
        closure: Closure<R>,
    ) -> Self {
        let (density, viscosity) = (gas.density(w), gas.molecular_viscosity(w.temperature()));
        let eddy_viscosity = T::eddy_viscosity(gas, [density, viscosity], w.turbulence(), closure.limiter);
        Self { density, viscosity, eddy_viscosity, blending: closure.blending }
    }
}

/// Inviscid or laminar flow.
#[derive(Clone, Copy)]
pub struct NoModel;

impl TurbulenceModel for NoModel {
    const EQUATIONS: usize = 0;

    #[inline(always)]
    fn properties(self) -> ModelProperties {
        ModelProperties::NONE
    }

    fn free_stream(self, _: FreeStreamTurbulence, _: f64) -> Unknowns<f64> {
        [0.0; MOST_TURBULENCE_EQUATIONS]
    }

    #[inline(always)]
    fn eddy_viscosity<R: Real>(_: &PerfectGas<R>, [density, _]: [R; 2], _: Unknowns<R>, _: R) -> R {
        density.constant(0.0)
    }

    #[inline(always)]
    fn source_inputs<R: Real, const D: usize>(self, local: &Local<R>, _: impl Cell<R, D>) -> SourceInputs<R> {
        [local.density; _]
    }

    #[inline(always)]
    fn sources<R: Real>(self, _: &PerfectGas<R>, local: &Local<R>, _: SourceInputs<R>) -> Unknowns<R> {
        local.unknowns
    }

    #[inline(always)]
    fn diffusion<R: Real>(_: &PerfectGas<R>, face: &Diffusion<R>) -> Unknowns<[R; 2]> {
        [face.viscosities; _]
    }

    #[inline(always)]
    fn units<R: Real>(_: &PerfectGas<R>, unknowns: Unknowns<R>) -> Unknowns<R> {
        unknowns
    }

    #[inline(always)]
    fn change_scales<R: Real>(_: &PerfectGas<R>, unknowns: Unknowns<R>) -> Unknowns<R> {
        unknowns
    }

    #[inline(always)]
    fn change_limits<R: Real>(_: &PerfectGas<R>, unknowns: Unknowns<R>) -> Unknowns<[R; 2]> {
        [[unknowns[0]; 2]; _]
    }
}
