//! A launch's shape and arguments, and the checks on them that need no compiled kernel.

use ptxe_compiler::{KernelInfo, KernelSignature, MAX_CLUSTER_BLOCKS};
use smallvec::SmallVec;

use crate::error::{Result, ensure};
use crate::{Buffer, Device, Kernel};

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Launch {
    /// Blocks along x, y and z.
    pub grid: [u32; 3],
    /// Threads of a block along x, y and z.
    pub block: [u32; 3],
    /// Dynamic shared memory for each block.
    pub shared_bytes: u32,
    /// All blocks run at once, so that they can wait for each other.
    pub cooperative: bool,
    /// Blocks of a cluster along x, y and z. The grid is a multiple of it.
    #[serde(default)]
    pub cluster: Option<[u32; 3]>,
}

impl Launch {
    pub fn new(grid: [u32; 3], block: [u32; 3]) -> Self {
        Self { grid, block, shared_bytes: 0, cooperative: false, cluster: None }
    }

    pub fn linear(blocks: u32, threads: u32) -> Self {
        Self::new([blocks, 1, 1], [threads, 1, 1])
    }

    /// Holds the shape against the device's limits and the kernel's directives.
    pub(crate) fn check(&self, device: &Device, kernel: &KernelSignature) -> Result<()> {
        let (limits, name) = (device.properties(), device.name());
        let (grid, block) = (self.grid, self.block);
        ensure!(!grid.contains(&0), InvalidArgument, "the grid {} is empty", shape(grid));
        ensure!(!block.contains(&0), InvalidArgument, "the block {} is empty", shape(block));
        let count = threads(block);
        ensure!(
            count <= u64::from(limits.max_block_threads),
            InvalidArgument,
            "the block {} is too large: it has {count} threads, and {name} allows {}",
            shape(block),
            limits.max_block_threads
        );
        for (what, size, most) in
            [("block", block, limits.max_block), ("grid", grid, limits.max_grid)]
        {
            ensure!(
                size[0] <= most[0] && size[1] <= most[1] && size[2] <= most[2],
                InvalidArgument,
                "the {what} {} is too large: {name} allows {}",
                shape(size),
                shape(most)
            );
        }
        if let Some(required) = kernel.required_block {
            ensure!(
                block == required,
                InvalidArgument,
                "`{}` requires the block {} (.reqntid), not {}",
                kernel.name,
                shape(required),
                shape(block)
            );
        }
        if let Some(most) = kernel.max_block.map(threads) {
            ensure!(
                count <= most,
                InvalidArgument,
                "the block {} is too large: `{}` allows {most} threads (.maxntid)",
                shape(block),
                kernel.name
            );
        }
        self.check_cluster(kernel)
    }

    fn check_cluster(&self, kernel: &KernelSignature) -> Result<()> {
        let (rules, name) = (kernel.cluster_rules, &kernel.name);
        let Some(cluster) = self.cluster.or(rules.required) else {
            ensure!(
                !rules.is_explicit,
                InvalidCluster,
                "`{name}` must be launched with a cluster (.explicitcluster)"
            );
            return Ok(());
        };
        let required = rules.required.unwrap_or(cluster);
        ensure!(
            cluster == required,
            InvalidCluster,
            "`{name}` requires the cluster {} (.reqnctapercluster), not {}",
            shape(required),
            shape(cluster)
        );
        let most = rules.max_blocks.unwrap_or(u32::MAX).min(MAX_CLUSTER_BLOCKS);
        ensure!(
            (1..=u64::from(most)).contains(&threads(cluster)),
            InvalidCluster,
            "the cluster {} has {} blocks, and `{name}` allows 1 to {most}",
            shape(cluster),
            threads(cluster)
        );
        ensure!(
            rules.grid_counts_clusters
                || (0..3).all(|axis| self.grid[axis].is_multiple_of(cluster[axis])),
            InvalidCluster,
            "the grid {} is no multiple of the cluster {}",
            shape(self.grid),
            shape(cluster)
        );
        Ok(())
    }

    /// The work-groups of a launch that has been checked: one for each cluster.
    #[inline]
    pub(crate) fn groups(&self, kernel: &KernelInfo) -> [u32; 3] {
        match kernel.cluster.filter(|_| !kernel.signature.cluster_rules.grid_counts_clusters) {
            Some(cluster) => [0, 1, 2].map(|axis| self.grid[axis] / cluster[axis]),
            None => self.grid,
        }
    }
}

/// The number of items in a block or grid.
pub(crate) fn threads([x, y, z]: [u32; 3]) -> u64 {
    (u64::from(x) * u64::from(y)).saturating_mul(u64::from(z))
}

fn shape([x, y, z]: [u32; 3]) -> String {
    format!("({x}, {y}, {z})")
}

/// One argument of a kernel, made with `.into()` from a number, a `&Buffer`, or the `&[u8]` of a
/// struct. Its size must be that of the PTX parameter.
#[derive(Clone, Copy, Debug)]
pub struct Arg<'a>(Value<'a>);

#[derive(Clone, Copy, Debug)]
enum Value<'a> {
    Scalar { bytes: [u8; 8], size: usize },
    Buffer(&'a Buffer),
    Bytes(&'a [u8]),
}

impl<'a> Arg<'a> {
    pub(crate) fn buffer(&self) -> Option<&'a Buffer> {
        if let Value::Buffer(buffer) = self.0 { Some(buffer) } else { None }
    }
}

impl<'a> From<&'a Buffer> for Arg<'a> {
    fn from(buffer: &'a Buffer) -> Self {
        Self(Value::Buffer(buffer))
    }
}

impl<'a> From<&'a [u8]> for Arg<'a> {
    fn from(bytes: &'a [u8]) -> Self {
        Self(Value::Bytes(bytes))
    }
}

macro_rules! scalar_arguments {
    ($($type:ty),*) => {$(
        impl From<$type> for Arg<'_> {
            fn from(value: $type) -> Self {
                let (mut bytes, size) = ([0; 8], size_of::<$type>());
                bytes[..size].copy_from_slice(&value.to_le_bytes());
                Self(Value::Scalar { bytes, size })
            }
        }
    )*};
}
scalar_arguments!(u8, u16, u32, u64, i8, i16, i32, i64, f32, f64);

/// Lays the arguments out as the kernel's parameter block.
pub(crate) fn pack(kernel: &Kernel, arguments: &[Arg<'_>]) -> Result<SmallVec<[u8; 256]>> {
    let KernelSignature { name, parameters, parameter_bytes, .. } = kernel.signature();
    ensure!(
        arguments.len() == parameters.len(),
        InvalidArgument,
        "`{name}` takes {} argument{} ({}), but got {}",
        parameters.len(),
        if parameters.len() == 1 { "" } else { "s" },
        parameters.iter().map(|one| one.declared_type.as_str()).collect::<Vec<_>>().join(", "),
        arguments.len()
    );
    let mut block = SmallVec::from_elem(0, *parameter_bytes as usize);
    for (index, (argument, parameter)) in arguments.iter().zip(parameters).enumerate() {
        let address;
        let bytes = match &argument.0 {
            Value::Scalar { bytes, size } => &bytes[..*size],
            Value::Bytes(bytes) => bytes,
            Value::Buffer(buffer) => {
                ensure!(
                    buffer.context() == kernel.context(),
                    InvalidArgument,
                    "argument {index} of `{name}` is a buffer of another context"
                );
                address = buffer.address().to_le_bytes();
                &address[..]
            }
        };
        ensure!(
            bytes.len() == parameter.size as usize,
            InvalidArgument,
            "argument {index} of `{name}` has {} bytes{}, but the parameter `{}` is {}, of {}",
            bytes.len(),
            if argument.buffer().is_some() { " (a buffer's address)" } else { "" },
            parameter.name,
            parameter.declared_type,
            parameter.size
        );
        block[parameter.offset as usize..][..bytes.len()].copy_from_slice(bytes);
    }
    Ok(block)
}
