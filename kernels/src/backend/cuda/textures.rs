//! Texture objects over fields.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use cudarc::driver::CudaContext;
use cudarc::driver::sys::{self, CUarray_format, CUdevice_attribute};

use super::access::Access;
use super::graph::when_idle;
use crate::error::Result;

/// An object only describes memory, so it serves whichever field comes to have that address and size.
pub struct Textures {
    context: Arc<CudaContext>,
    objects: HashMap<[usize; 3], sys::CUtexObject>,
    alignment: usize,
    most_elements: usize,
}

impl Textures {
    pub fn new(context: &Arc<CudaContext>) -> Result<Self> {
        Ok(Self {
            context: context.clone(),
            objects: HashMap::new(),
            alignment: context.attribute(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT)? as usize,
            most_elements: context.attribute(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LINEAR_WIDTH)?
                as usize,
        })
    }

    /// Nothing for a field that a texture cannot cover.
    pub fn over(&mut self, access: &Access, [address, _, elements]: [usize; 3]) -> Result<Option<usize>> {
        if !address.is_multiple_of(self.alignment) || elements > self.most_elements {
            return Ok(None);
        }
        let slot = match self.objects.entry([address, elements, access.size]) {
            Entry::Occupied(object) => return Ok(Some(*object.get() as usize)),
            Entry::Vacant(slot) => slot,
        };
        self.context.bind_to_thread()?;
        let mut object = 0;
        // SAFETY: zeros are the defaults of both descriptions, and the memory is a whole field.
        unsafe {
            let mut resource: sys::CUDA_RESOURCE_DESC = std::mem::zeroed();
            resource.resType = sys::CUresourcetype::CU_RESOURCE_TYPE_LINEAR;
            resource.res.linear.devPtr = address as u64;
            resource.res.linear.format = CUarray_format::CU_AD_FORMAT_UNSIGNED_INT32;
            resource.res.linear.numChannels = (access.size / size_of::<u32>()) as u32;
            resource.res.linear.sizeInBytes = elements * access.size;
            let texture = sys::CUDA_TEXTURE_DESC { flags: sys::CU_TRSF_READ_AS_INTEGER, ..std::mem::zeroed() };
            sys::cuTexObjectCreate(&mut object, &resource, &texture, std::ptr::null()).result()?;
        }
        Ok(Some(*slot.insert(object) as usize))
    }
}

impl Drop for Textures {
    fn drop(&mut self) {
        // SAFETY: each is destroyed once, after the kernels that read through it.
        let destroy = |&object| unsafe { sys::cuTexObjectDestroy(object) }.result();
        when_idle(&self.context, || self.objects.values().try_for_each(destroy));
    }
}
