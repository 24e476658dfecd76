//! The lines of a smoother, and their colouring.

use rayon::prelude::*;

/// Lines along one axis, sorted by colour. No two lines of a colour touch.
#[derive(Default)]
pub struct LineSet {
    /// For each cell of each line, the link that leads back along the line.
    pub slots: Vec<u32>,
    /// The first slot of each line, and the end of the last.
    pub starts: Vec<u32>,
    /// The first line of each colour, and the end of the last.
    pub colours: Vec<usize>,
    /// How many of the first colours touch no other rank's cell.
    pub inner_colours: usize,
}

impl LineSet {
    /// The lines of a colour are solved at once, so a wrong colouring would be a data race. `neighbours` has the cell beyond
    /// each of a cell's `sides`.
    pub(super) fn assert_sound(&self, neighbours: &[u32], sides: usize) {
        let Self { slots, starts, colours, .. } = self;
        assert!(slots.len() * sides == neighbours.len() && starts.is_sorted_by(|a, b| a < b) && colours.is_sorted());
        assert!(colours.iter().all(|&line| line < starts.len()));
        let cells = |line: usize| {
            slots[starts[line] as usize..starts[line + 1] as usize].iter().map(|&slot| slot as usize / sides)
        };
        let mut line_of = vec![u32::MAX; slots.len()];
        for line in 0..starts.len() - 1 {
            cells(line).for_each(|cell| line_of[cell] = line as u32);
        }
        assert!(!line_of.contains(&u32::MAX), "a cell is in no line");
        for colour in colours.windows(2).map(|colour| colour[0]..colour[1]) {
            let stands_alone = |line: usize| {
                let beyond = cells(line).flat_map(|cell| &neighbours[cell * sides..][..sides]);
                beyond
                    .filter_map(|&cell| line_of.get(cell as usize))
                    .all(|&other| other as usize == line || !colour.contains(&(other as usize)))
            };
            assert!(colour.clone().into_par_iter().with_min_len(64).all(stands_alone), "two lines of one colour touch");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Two rows of two cells, each row a line.
    fn check(colours: Vec<usize>) {
        let neighbours = [0, 1, 0, 2, 0, 1, 1, 3, 2, 3, 0, 2, 2, 3, 1, 3];
        LineSet { slots: vec![0, 4, 8, 12], starts: vec![0, 2, 4], colours, inner_colours: 0 }
            .assert_sound(&neighbours, 4);
    }

    #[test]
    fn lines_that_touch_must_differ_in_colour() {
        check(vec![0, 1, 2]);
        assert!(std::panic::catch_unwind(|| check(vec![0, 2])).is_err());
    }
}
