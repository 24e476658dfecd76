//! Whether MPI, as it is running, can send from a GPU's memory. One that cannot reads the address as the host's, and
//! crashes.
//!
//! `MPIX_Query_cuda_support` answers for the run in MPICH. In Open MPI 4 it answers for the build. In Open MPI 5 it says
//! that the driver has been loaded, which suffices for the library's own transport, `ob1`, but not for UCX or libfabric.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_int};

use libloading::os::unix::Library;

/// The start of Open MPI's `mca_base_component_t`.
#[repr(C)]
struct Component {
    _version: [c_int; 3],
    _project: [u8; 16],
    _project_version: [c_int; 3],
    _framework: [u8; 32],
    _framework_version: [c_int; 3],
    name: [u8; 64],
}

/// It must be asked after MPI has been started, and the GPU opened. Vouching does not overrule a no.
pub fn takes_device_pointers(open_mpi_version: Option<u32>, is_vouched_for: bool) -> bool {
    let program = Library::this();
    // SAFETY: each symbol has this type in every library that has it, and none changes after MPI has started.
    let (claims_it, is_switched_off, transport) = unsafe {
        let query = program.get::<unsafe extern "C" fn() -> c_int>(c"MPIX_Query_cuda_support");
        (
            query.is_ok_and(|query| query() == 1),
            program.get::<*const bool>(c"opal_cuda_support").is_ok_and(|is_on| !**is_on),
            program.get::<*const Component>(c"mca_pml_base_selected_component").map(|selected| (**selected).name).ok(),
        )
    };
    let is_certain =
        transport.is_none_or(|name| open_mpi_version >= Some(5) && CStr::from_bytes_until_nul(&name) == Ok(c"ob1"));
    if claims_it && !is_switched_off && !is_certain && !is_vouched_for {
        tracing::info!(
            "this MPI is built for CUDA, but cannot tell whether its transport is: if so, FULMAR_DEVICE_POINTERS=1 \
             sends halos straight from the GPU"
        );
    }
    claims_it && !is_switched_off && (is_certain || is_vouched_for)
}
