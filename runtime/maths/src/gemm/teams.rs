//! Products in which a team of threads has a tile, mostly on XMX. The loop is a function of the routing table: see `intrinsics/routines/tiles.ptx`.

use cuda_abi::Hardware;

use super::output::Tile;
use super::{Packing, Product, Tiling};
use crate::launch::{Fixed, Grid};
use crate::matrix::View;
use crate::ptx::{self, Number, Operand, Reg, Type, thread};
use crate::{Matrix, Queue, Real, Result, pieces};

const TEAMS: i64 = 16;
const COLUMNS: i64 = 32;
/// One step of `dpas`.
const STEP_BYTES: i64 = 32;
/// Of a 2-D block message's width, pitch and height.
const MOST_EXTENT: i64 = 1 << 24;
/// With fewer large tiles than this for each core, small ones keep more of the device busy.
const TILES_PER_CORE: i64 = 8;

#[derive(Clone, Copy, Hash)]
struct Shape {
    factor: Real,
    /// Of `dpas`. A team has twice as many threads.
    width: i64,
    /// How many widths of rows a team has.
    stack: i64,
}

pub struct Plan {
    shape: Shape,
    packings: [Option<Packing>; 2],
}

impl Plan {
    pub fn of(product: &Product, hardware: Hardware) -> Option<Self> {
        let ([rows, columns, depth], element) = (product.size, product.factors[0].element);
        let width = i64::from(hardware.dpas_width);
        let factor = match element.real {
            _ if element.is_complex || width == 0 => return None,
            Real::F16 | Real::Bf16 | Real::S8 => element.real,
            Real::F32 if product.allows_tf32 && width == 16 => Real::Tf32,
            Real::F32 => Real::F32,
            _ => return None,
        };
        if rows.max(columns).max(depth * factor.bytes() + 64) > MOST_EXTENT {
            return None;
        }
        let large_tiles =
            (pieces(rows, 4 * width) * pieces(columns, COLUMNS)).saturating_mul(product.count);
        let is_large = hardware.has_large_register_file
            && rows > 2 * width
            && large_tiles >= TILES_PER_CORE * i64::from(hardware.cores);
        let least = if factor == Real::F32 { 2 } else { 1 };
        let shape = Shape { factor, width, stack: if is_large { 4 } else { least } };

        let plain = Packing {
            element: factor.alone(),
            panel_rows: 1,
            piece_bytes: STEP_BYTES,
            row_multiple: 1,
            byte_multiple: 64,
        };
        if width == 8 || factor == Real::F32 {
            let panels = |rows| Packing {
                panel_rows: rows,
                row_multiple: rows,
                byte_multiple: STEP_BYTES,
                ..plain
            };
            let piece_bytes = if factor == Real::F32 { 4 } else { STEP_BYTES };
            return Some(Self {
                shape,
                packings: [Packing { piece_bytes, ..panels(shape.rows()) }, panels(COLUMNS)]
                    .map(Some),
            });
        }
        // `dpas` would cut an f32 short, where the copy rounds it.
        let fits =
            |matrix: Matrix, length: i64| factor != Real::Tf32 && suits_blocks(matrix, length);
        let [a, b] = product.operands();
        let stays = [fits(a, depth) || fits(a.transposed(), rows), fits(b, depth)];
        Some(Self { shape, packings: stays.map(|stays| (!stays).then_some(plain)) })
    }
}

/// Whether 2-D block messages can read its rows, which have this length.
fn suits_blocks(matrix: Matrix, length: i64) -> bool {
    let [width, pitch] = [length, matrix.steps[0]].map(|it| it * matrix.element.bytes());
    matrix.has_aligned_rows(16)
        && matrix.starts_aligned(64)
        && width % 4 == 0
        && (64..=pitch).contains(&width)
        && pitch <= MOST_EXTENT
}

impl Shape {
    fn rows(self) -> i64 {
        self.stack * self.width
    }

    /// The tile at this row and column. Each size is the bytes of a line, and the number of lines.
    fn multiply(
        self,
        [a, b]: [View; 2],
        sizes: [[Reg; 2]; 2],
        [row, column]: [Reg; 2],
        by_columns: bool,
    ) -> Vec<Reg> {
        let (Self { factor, width, stack }, name) = (self, self.factor.name());
        let panels =
            || vec![a.at(row, 0).address, b.at(column, 0).address, sizes[1][0] / STEP_BYTES];
        let (function, arguments) = match (factor, width) {
            (Real::F32, _) => (format!("of_floats_x{stack}_w{width}"), panels()),
            (_, 8) => (format!("from_panels_x{stack}_{name}"), panels()),
            _ => {
                let surface = |(view, [width, height]): (View, [Reg; 2])| {
                    [view.address, width, height, view.step(0).to(Type::U32)]
                };
                let arguments =
                    [a, b].into_iter().zip(sizes).flat_map(surface).chain([row, column]);
                (
                    format!(
                        "from_blocks_x{stack}_{name}_{}",
                        if by_columns { "columns" } else { "rows" }
                    ),
                    arguments.collect(),
                )
            }
        };
        ptx::call(
            &format!("__ptxe_tile_{function}"),
            &arguments,
            factor.register(),
            16 * stack as usize,
        )
    }
}

impl Tiling for Plan {
    fn packings(&self) -> [Option<Packing>; 2] {
        self.packings
    }

    fn launch(&self, queue: &Queue, product: &Product, [a, b]: [Matrix; 2]) -> Result {
        let ([rows, columns, depth], shape) = (product.size, self.shape);
        let tiles = [pieces(rows, shape.rows()), pieces(columns, COLUMNS)];
        // A block's teams lie four by four, unless one side is shorter.
        let across = if tiles[0] <= 2 {
            TEAMS / tiles[0]
        } else {
            (tiles[1] as u64).next_power_of_two().min(4) as i64
        };
        let blocks = [pieces(tiles[0], TEAMS / across), pieces(tiles[1], across), product.count];
        let row_bytes = self
            .packings
            .map(|it| it.map_or(depth * shape.factor.bytes(), |it| it.row_bytes(depth)));
        let by_columns = a.steps[1] != 1;
        let (a, a_size) = match by_columns {
            true => (a.transposed(), [rows * shape.factor.bytes(), depth]),
            false => (a, [row_bytes[0], rows]),
        };
        let sizes = [a_size, [row_bytes[1], columns]].map(|size| size.map(|it| it as u32));
        let arguments =
            (product, [a, b], sizes, (TEAMS / across).ilog2(), Fixed((shape, by_columns)));
        let grid = Grid { blocks, threads: [TEAMS * 2 * shape.width, 1] };
        queue.launch(
            "gemm_in_teams",
            grid,
            arguments,
            |(writer, factors, sizes, down, (shape, by_columns))| {
                let (own, width, stack) = (thread(0).to(Type::U32), shape.width, shape.stack);
                let (mut team, [x, y]) =
                    (own / (2 * width), [0, 1].map(|axis| ptx::block(axis).to(Type::U32)));
                // What the compiler knows to be uniform needs no vector register. On dg2 this would widen the subgroup.
                if width == 16 {
                    team = Reg::computed(
                        Type::U32,
                        "shfl.sync.idx.b32",
                        format_args!("{team}, 0, 31, -1"),
                    );
                }
                let tile = [
                    (x << down) + team - ((team >> down) << down),
                    ((y * TEAMS) >> down) + (team >> down),
                ];
                let (extent, size) =
                    ([shape.rows(), COLUMNS], writer.size.map(|it| it.to(Type::U32)));
                let corner = [0, 1].map(|axis| tile[axis] * extent[axis]);
                // A team beyond the edge repeats the last tile and writes nothing, as two that are fused must run alike.
                let within = [0, 1].map(|axis| corner[axis].min((size[axis] - 1) & -extent[axis]));
                let results = shape.multiply(factors.map(|it| it.own()), sizes, within, by_columns);

                let (offsets, steps) = match (shape.factor, width) {
                    (Real::F32, _) => ([own % (2 * width), 0.as_a(Type::U32)], [2 * width, 1]),
                    (_, 8) => ([own % width * stack, own / width % 2], [1, 2]),
                    _ => ([own % width, own / width % 2], [width, 2]),
                };
                let columns = (COLUMNS / steps[1]) as usize;
                let sums: Vec<Number> = (0..columns)
                    .flat_map(|it| results[it..].iter().step_by(columns))
                    .map(|&it| it.into())
                    .collect();
                let first = [0, 1].map(|axis| (corner[axis] + offsets[axis]).to(Type::S64));
                let is_inside =
                    (corner[0] + extent[0]).le(size[0]) & (corner[1] + extent[1]).le(size[1]);
                writer.write(
                    Tile { first, steps, rows: results.len() / columns, sums: &sums },
                    Some(is_inside),
                );
            },
        )
    }
}
