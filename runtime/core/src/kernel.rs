//! A kernel, its compiled variants, and the launch path.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;
use ptxe_compiler::{
    Argument, KernelInfo, KernelSignature, MAX_SHARED_BYTES, MAX_SHARED_BYTES_IN_ALL, Variant,
    block_pool,
};
use smallvec::SmallVec;

use crate::build::{Binary, Build, Job, Native, Notice, Translation, in_parallel, on_large_stack};
use crate::children::Children;
use crate::context::Demands;
use crate::encoder::Encoder;
use crate::error::{ErrorKind, Result, ensure, error};
use crate::footprint::Footprint;
use crate::launch::threads;
use crate::queue::Queue;
use crate::shape::Shape;
use crate::{Buffer, Context, Device, Error, Launch, clock, context, module, services, ze};

/// A module's entry point. It keeps the module's variables alive.
#[derive(Clone)]
pub struct Kernel(Arc<Shared>);

struct Shared {
    module: Arc<module::Shared>,
    signature: KernelSignature,
    build: Build,
    notice: Notice,
    children: Children,
    /// A Level Zero kernel holds its arguments, so a launch holds this lock.
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    variants: Vec<Loaded>,
    pending: Vec<Pending>,
    /// The last shape that passed every check, with the index of its variant.
    last: Option<(Launch, usize)>,
    /// Builds that would only fail again, slowly.
    failures: Vec<(Variant, Error)>,
}

/// A variant that is translated, and not yet loaded.
struct Pending {
    demands: Demands,
    variant: Variant,
    translation: Translation,
    binary: Option<Binary>,
}

impl State {
    fn loaded(&self, demands: Demands, shape: Shape) -> Option<usize> {
        self.variants.iter().position(|it| it.demands == demands && shape.fits(&it.info))
    }

    fn failure(&self, variant: Variant) -> Result<()> {
        let known = self.failures.iter().find(|(failed, _)| *failed == variant);
        known.map_or(Ok(()), |(_, failure)| Err(failure.clone()))
    }

    fn note_failure(&mut self, variant: Variant, error: &Error) {
        if error.kind() == ErrorKind::CompilerFailed {
            self.failures.push((variant, error.clone()));
        }
    }
}

/// What a compiled kernel takes, and allows.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct KernelLimits {
    pub max_block_threads: u32,
    pub static_shared_bytes: u32,
    pub max_dynamic_shared_bytes: u32,
    pub local_bytes: u32,
}

/// One compiled variant.
pub(crate) struct Loaded {
    /// Its place among the kernel's variants, which never changes.
    pub index: usize,
    name: Arc<str>,
    demands: Demands,
    info: KernelInfo,
    raw: ze::Kernel,
    properties: ze::KernelProperties,
    footprint: Option<Footprint>,
    module_data: u64,
    managed_data: u64,
    services: services::Addresses,
    /// The `Requests` argument of the next launch.
    pub requests: u64,
    /// The value that the driver holds for each argument, so that only changes are passed on.
    values: Vec<SmallVec<[u8; 16]>>,
}

impl Kernel {
    pub(crate) fn new(module: Arc<module::Shared>, signature: KernelSignature) -> Self {
        Self::with_build(module, signature, Build::Usual)
    }

    fn with_build(module: Arc<module::Shared>, signature: KernelSignature, build: Build) -> Self {
        let (notice, children, state) = Default::default();
        Self(Arc::new(Shared { module, signature, build, notice, children, state }))
    }

    /// Another build of this kernel, on the same variables.
    pub(crate) fn built_as(&self, build: Build) -> Self {
        Self::with_build(self.0.module.clone(), self.0.signature.clone(), build)
    }

    /// A kernel of the same module and build.
    pub(crate) fn sibling(&self, signature: &KernelSignature) -> Self {
        Self::with_build(self.0.module.clone(), signature.clone(), self.0.build)
    }

    pub(crate) fn children(&self) -> &Children {
        &self.0.children
    }

    pub(crate) fn module(&self) -> &module::Shared {
        &self.0.module
    }

    pub(crate) fn data_address(&self) -> u64 {
        self.module().data.as_ref().map_or(0, Buffer::address)
    }

    pub fn context(&self) -> &Context {
        &self.0.module.context
    }

    pub fn signature(&self) -> &KernelSignature {
        &self.0.signature
    }

    /// Translates the kernel to SPIR-V, and describes it. No native compiler runs.
    pub fn info(&self) -> Result<KernelInfo> {
        on_large_stack(|| Ok(self.job(self.context().0.demands()).translate()?.info))
    }

    /// Compiles and loads the kernel for a block shape now, rather than at its first launch.
    /// Different kernels can be prepared on several threads at once.
    pub fn prepare(&self, block: [u32; 3]) -> Result<()> {
        self.load(&mut self.0.state.lock(), self.shape_of(&Launch::new([1; 3], block))).map(drop)
    }

    /// Compiles the kernel if need be.
    pub fn limits(&self) -> Result<KernelLimits> {
        let mut state = self.0.state.lock();
        let index = self.load(&mut state, self.usual_shape())?;
        Ok(self.limits_of(&state.variants[index]))
    }

    /// The largest grid of a cooperative launch with this block and shared memory.
    pub fn max_cooperative_blocks(&self, block: [u32; 3], shared_bytes: u32) -> Result<u32> {
        let launch = Launch { shared_bytes, ..Launch::new([1; 3], block) };
        let cluster = self.signature().cluster_rules.required;
        Ok(self.max_active_clusters(&launch)? * cluster.map_or(1, threads) as u32)
    }

    /// How many clusters of such a launch run at once, whatever its grid. Without any, a block is one.
    pub fn max_active_clusters(&self, launch: &Launch) -> Result<u32> {
        let rules = self.signature().cluster_rules;
        let cluster = launch.cluster.or(rules.required).or(rules.is_explicit.then_some([1; 3]));
        let grid = cluster.filter(|it| !it.contains(&0)).unwrap_or([1; 3]);
        let launch = Launch { grid, cluster, cooperative: false, ..*launch };
        let mut state = self.0.state.lock();
        let index = self.select(&mut state, &launch)?;
        self.cooperative_limit(&mut state.variants[index], &launch)
    }

    pub(crate) fn usual_shape(&self) -> Shape {
        self.shape_of(&Launch::new([1; 3], self.signature().required_block.unwrap_or([1; 3])))
    }

    pub(crate) fn shape_of(&self, launch: &Launch) -> Shape {
        Shape::of(launch, self.context().device())
    }

    /// Checks as much of a launch as needs no native compiler.
    pub(crate) fn check_early(&self, launch: &Launch, parameters: &[u8]) -> Result<()> {
        let (demands, shape) = (self.context().0.demands(), self.shape_of(launch));
        let mut state = self.0.state.lock();
        // Only the binary tells how many blocks run at once, and programs ask by trying.
        if launch.cooperative || state.loaded(demands, shape).is_some() {
            drop(state);
            return self.with_variant(launch, parameters, |_| Ok(()));
        }
        self.check_parameters(parameters)?;
        launch.check(self.context().device(), self.signature())?;
        let index = self.slowly(|| self.translate(&mut state, demands, shape))?;
        self.check_shared(state.pending[index].translation.info.static_shared_bytes, launch)
    }

    /// Runs the native compilers that these launches need at once. It loads nothing, and a failure
    /// shows when its kernel is loaded.
    pub(crate) fn compile_together<'a>(
        device: &Device,
        launches: impl Iterator<Item = (&'a Kernel, Shape)>,
    ) {
        // A kernel's lock would make its variants wait for each other, so they are one item.
        let (mut items, mut places) = (Vec::new(), HashMap::new());
        for (kernel, shape) in launches {
            if kernel.0.state.lock().loaded(kernel.context().0.demands(), shape).is_none() {
                let place = *places.entry(Arc::as_ptr(&kernel.0)).or_insert_with(|| {
                    items.push((kernel.clone(), Vec::new()));
                    items.len() - 1
                });
                items[place].1.push(shape);
            }
        }
        in_parallel(device, items, |(kernel, shapes)| {
            let (name, mut state) = (&kernel.signature().name, kernel.0.state.lock());
            let compile = |shape| kernel.compile(&mut state, shape);
            let _ = kernel.0.notice.during(name, || shapes.into_iter().try_for_each(compile));
        });
    }

    #[inline]
    fn check_parameters(&self, parameters: &[u8]) -> Result<()> {
        let KernelSignature { name, parameter_bytes, .. } = self.signature();
        ensure!(
            parameters.len() == *parameter_bytes as usize,
            InvalidArgument,
            "`{name}` takes {parameter_bytes} bytes of parameters, but got {}",
            parameters.len()
        );
        Ok(())
    }

    fn check_shared(&self, static_bytes: u32, launch: &Launch) -> Result<()> {
        let (own, name) =
            (self.context().device().properties().max_shared_bytes, &self.signature().name);
        let most = own.max(MAX_SHARED_BYTES);
        ensure!(
            launch.shared_bytes <= most
                && static_bytes + launch.shared_bytes <= own.max(MAX_SHARED_BYTES_IN_ALL),
            InvalidArgument,
            "too much shared memory: `{name}` needs {static_bytes} static and {} dynamic bytes, \
             and a block may have {most}",
            launch.shared_bytes
        );
        Ok(())
    }

    /// Checks a launch, and gives `act` the variant that runs it.
    #[inline]
    pub(crate) fn with_variant<T>(
        &self,
        launch: &Launch,
        parameters: &[u8],
        act: impl FnOnce(&mut Loaded) -> Result<T>,
    ) -> Result<T> {
        self.check_parameters(parameters)?;
        let demands = self.context().0.demands();
        let mut state = self.0.state.lock();
        let index = match state.last {
            Some((last, index)) if last == *launch && state.variants[index].demands == demands => {
                index
            }
            _ => {
                let index = self.select(&mut state, launch)?;
                state.last = Some((*launch, index));
                index
            }
        };
        act(&mut state.variants[index])
    }

    /// For a launch that [`with_variant`](Self::with_variant) has checked earlier.
    pub(crate) fn with_variant_at<T>(&self, index: usize, act: impl FnOnce(&mut Loaded) -> T) -> T {
        act(&mut self.0.state.lock().variants[index])
    }

    fn select(&self, state: &mut State, launch: &Launch) -> Result<usize> {
        let (device, name) = (self.context().device(), &self.signature().name);
        launch.check(device, self.signature())?;
        let shape = self.shape_of(launch);
        let mut index = self.load(state, shape)?;
        // Only the binary tells what the device's compiler has taken for itself.
        let first = &state.variants[index];
        if !first.info.shared_in_global
            && !shape.has_room_for(self.limits_of(first).static_shared_bytes)
        {
            index = self.load(state, shape.without_room())?;
        }
        let loaded = &mut state.variants[index];
        let limits = self.limits_of(loaded);
        ensure!(
            threads(launch.block) <= u64::from(limits.max_block_threads),
            OutOfResources,
            "the block of {} threads is too large: as compiled for {}, `{name}` allows {}",
            threads(launch.block),
            device.name(),
            limits.max_block_threads
        );
        self.check_shared(limits.static_shared_bytes, launch)?;
        if launch.cooperative {
            let each = loaded.info.cluster.map_or(1, threads);
            let blocks = threads(launch.groups(&loaded.info)).saturating_mul(each);
            let most = u64::from(self.cooperative_limit(loaded, launch)?) * each;
            ensure!(
                blocks <= most,
                CooperativeLaunchTooLarge,
                "a cooperative launch of `{name}` has {blocks} blocks, but {} runs {most} at once",
                device.name()
            );
        }
        Ok(index)
    }

    /// In work-groups.
    fn cooperative_limit(&self, loaded: &mut Loaded, launch: &Launch) -> Result<u32> {
        let device = self.context().device();
        let groups = match (loaded.max_cooperative_blocks(launch)?, loaded.footprint) {
            // Up to dg2, Intel's driver says 1 for any kernel. It holds only its own grid barrier,
            // which we do not use, to that.
            (1, Some(footprint)) => {
                let shared_bytes = self.limits_of(loaded).static_shared_bytes + launch.shared_bytes;
                footprint.blocks_per_core(device, launch.block, shared_bytes)
                    * device.properties().cores
            }
            (blocks, _) => blocks,
        };
        Ok(groups.min(block_pool::UNITS.checked_div(loaded.info.pool_units).unwrap_or(groups)))
    }

    fn limits_of(&self, loaded: &Loaded) -> KernelLimits {
        let (device, signature) = (self.context().device().properties(), self.signature());
        let declared = [signature.max_block, signature.required_block].into_iter().flatten();
        let compiled = loaded.properties.max_group_size.min(device.max_block_threads);
        let (declared_bytes, own_bytes) =
            (loaded.info.static_shared_bytes, loaded.properties.own_shared_bytes);
        // Shared memory that is no argument is part of the binary, whose own size then counts it.
        let static_shared_bytes = if loaded.info.shared_in_global {
            declared_bytes
        } else if loaded.info.arguments.contains(&Argument::SharedMemory) {
            declared_bytes.saturating_add(own_bytes)
        } else {
            declared_bytes.max(own_bytes)
        };
        KernelLimits {
            max_block_threads: declared.map(threads).fold(compiled.into(), u64::min) as u32,
            static_shared_bytes,
            max_dynamic_shared_bytes: device.max_shared_bytes.saturating_sub(static_shared_bytes),
            local_bytes: loaded.info.local_bytes,
        }
    }

    fn job(&self, demands: Demands) -> Job<'_> {
        let Demands { stack_bytes, locks_host_atomics, has_huge_buffers } = demands;
        let variant = Variant { stack_bytes, ..Variant::default() };
        let module = &self.0.module;
        let (device, kernel) = (module.context.device(), &self.signature().name);
        let (ptx_hash, build) = (module.ptx_hash(), self.0.build);
        Job {
            device,
            ptx: &module.ptx,
            ptx_hash,
            kernel,
            variant,
            build,
            locks_host_atomics,
            has_huge_buffers,
        }
    }

    fn slowly<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        on_large_stack(|| self.0.notice.during(&self.signature().name, work))
    }

    /// The index of the variant for `shape`, which is built if it is not there.
    fn load(&self, state: &mut State, shape: Shape) -> Result<usize> {
        let demands = self.context().0.demands();
        match state.loaded(demands, shape) {
            Some(index) => Ok(index),
            None => self.slowly(|| self.build(state, demands, shape)),
        }
    }

    /// The index of the pending variant for `shape`, which is translated if it is not there.
    fn translate(&self, state: &mut State, demands: Demands, shape: Shape) -> Result<usize> {
        let fits = |it: &Pending| it.demands == demands && shape.fits(&it.translation.info);
        if let Some(index) = state.pending.iter().position(fits) {
            return Ok(index);
        }
        let mut job = self.job(demands);
        job.variant = shape.adapt(job.variant, None);
        let (variant, translation) = loop {
            let translation = job.translate()?;
            let variant = shape.adapt(job.variant, Some(&translation.info));
            if std::mem::replace(&mut job.variant, variant) == variant {
                break (variant, translation);
            }
        };
        state.pending.push(Pending { demands, variant, translation, binary: None });
        Ok(state.pending.len() - 1)
    }

    fn compile(&self, state: &mut State, shape: Shape) -> Result<()> {
        let demands = self.context().0.demands();
        let index = self.translate(state, demands, shape)?;
        let Pending { variant, ref translation, binary: None, .. } = state.pending[index] else {
            return Ok(());
        };
        state.failure(variant)?;
        let binary = Job { variant, ..self.job(demands) }.compile(translation);
        let binary = binary.inspect_err(|error| state.note_failure(variant, error))?;
        state.pending[index].binary = Some(binary);
        Ok(())
    }

    fn build(&self, state: &mut State, demands: Demands, shape: Shape) -> Result<usize> {
        let index = self.translate(state, demands, shape)?;
        let Pending { variant, translation, binary, .. } = state.pending.swap_remove(index);
        state.failure(variant)?;
        let (job, context) = (Job { variant, ..self.job(demands) }, &self.context().0);
        // If the driver refuses a binary, the usual path finds out why, and recovers.
        let early = binary.and_then(|binary| job.load(context, &binary).ok());
        let native = early.map_or_else(|| job.build(context, &translation), Ok);
        let Native { info, raw, footprint } =
            native.inspect_err(|error| state.note_failure(variant, error))?;
        if info.needs_residency {
            context.space.make_everything_resident()?;
        }
        let name = self.signature().name.as_str().into();
        let services = context.services.serve(context, &name, &info)?;
        state.variants.push(Loaded {
            index: state.variants.len(),
            name,
            demands,
            properties: raw.properties()?,
            raw,
            footprint,
            module_data: self.data_address(),
            managed_data: self.0.module.managed.as_ref().map_or(0, Buffer::address),
            services,
            requests: 0,
            values: vec![SmallVec::new(); info.arguments.len()],
            info,
        });
        Ok(state.variants.len() - 1)
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        let variants = std::mem::take(&mut self.state.get_mut().variants);
        if !variants.is_empty() {
            self.module.context.0.retire(variants);
        }
    }
}

impl Loaded {
    pub fn arguments(&self) -> &[Argument] {
        &self.info.arguments
    }

    pub fn can_fail(&self) -> bool {
        self.info.can_fail()
    }

    /// Whether it must [run with them](Kernel::run_with_children).
    #[inline]
    pub fn has_children(&self) -> bool {
        self.info.arguments.contains(&Argument::Requests)
    }

    /// As [`Queue::append`], for a launch that has been checked.
    #[inline]
    pub fn append(
        &mut self,
        context: &context::Shared,
        queue: &Queue,
        launch: &Launch,
        parameters: &[u8],
    ) -> Result<bool> {
        queue.append(context, |encoder| self.encode(context, encoder, launch, parameters))
    }

    /// Adds a launch that has been checked to a list.
    pub fn encode(
        &mut self,
        context: &context::Shared,
        encoder: &mut Encoder,
        launch: &Launch,
        parameters: &[u8],
    ) -> Result<()> {
        self.set_block(launch.block)?;
        for index in 0..self.values.len() {
            let word = match self.info.arguments[index] {
                Argument::Parameter { offset, size, padded_size } => {
                    let value = &parameters[offset as usize..][..size as usize];
                    self.set(index, value, padded_size as usize)?;
                    continue;
                }
                Argument::SharedMemory => {
                    self.set_shared_memory(index, launch)?;
                    continue;
                }
                Argument::DynamicSharedBytes => {
                    self.set(index, &launch.shared_bytes.to_le_bytes(), 4)?;
                    continue;
                }
                Argument::Multiprocessors => {
                    self.set(index, &context.device.properties().cores.to_le_bytes(), 4)?;
                    continue;
                }
                Argument::WarpSlots => {
                    let slots = context.device.properties().threads_per_core / 32;
                    self.set(index, &slots.max(32).to_le_bytes(), 4)?;
                    continue;
                }
                Argument::ClockMhz => {
                    self.set(index, &clock::mhz(&context.device).to_le_bytes(), 4)?;
                    continue;
                }
                Argument::BlockExtent { axis } => {
                    self.set(index, &launch.block[usize::from(axis)].to_le_bytes(), 4)?;
                    continue;
                }
                Argument::ParameterBuffer => encoder.parameter_buffer(context, parameters)?,
                Argument::ModuleData => self.module_data,
                Argument::ManagedData => self.managed_data,
                Argument::Services => self.services.log,
                Argument::KernelId => services::kernel_id(&self.name),
                Argument::Heap => self.services.heap,
                Argument::RoutineData => self.services.routine_data,
                Argument::BlockPool => self.services.block_pool,
                Argument::Requests => self.requests,
                Argument::GridWorkspace if launch.cooperative => encoder.grid_workspace(context)?,
                Argument::GridWorkspace => 0,
                Argument::LaunchTime => clock::now(),
                Argument::GridId => context.launches.fetch_add(1, Relaxed) + 1,
                other => return Err(error!(Unsupported, "the runtime cannot supply {other:?}")),
            };
            self.set(index, &word.to_le_bytes(), 8)?;
        }
        encoder.can_fail |= self.can_fail();
        encoder.list.launch(&self.raw, launch.groups(&self.info), launch.cooperative)
    }

    fn set_block(&mut self, block @ [x, y, z]: [u32; 3]) -> Result<()> {
        self.raw.set_group_size(if self.info.is_flattened { [x * y * z, 1, 1] } else { block })
    }

    #[inline]
    fn set(&mut self, index: usize, value: &[u8], padded_size: usize) -> Result<()> {
        let held = &mut self.values[index];
        if held.len() == padded_size && held[..value.len()] == *value {
            return Ok(());
        }
        held.resize(padded_size, 0);
        held[..value.len()].copy_from_slice(value);
        self.raw.set_value(index as u32, held).inspect_err(|_| held.clear())
    }

    fn set_shared_memory(&mut self, index: usize, launch: &Launch) -> Result<()> {
        let size = (self.info.static_shared_bytes + launch.shared_bytes).max(1);
        if self.values[index][..] != size.to_le_bytes() {
            self.raw.set_shared_memory(index as u32, size as usize)?;
            self.values[index] = SmallVec::from_slice(&size.to_le_bytes());
        }
        Ok(())
    }

    fn max_cooperative_blocks(&mut self, launch: &Launch) -> Result<u32> {
        self.set_block(launch.block)?;
        let shared = self.info.arguments.iter().position(|one| *one == Argument::SharedMemory);
        shared.into_iter().try_for_each(|index| self.set_shared_memory(index, launch))?;
        self.raw.max_cooperative_groups()
    }
}
