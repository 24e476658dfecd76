//! Colouring a list's items, so that no two of a colour add to the same element.

use std::collections::HashMap;

/// The items of each colour. `places` has, for one of `fields` after another, the index that each item adds to.
pub fn colours(fields: &[usize], places: &[u32]) -> Vec<Vec<u32>> {
    let items = places.len() / fields.len();
    // For each element, the colours of the items that have added to it.
    let (mut taken, mut colours) = (HashMap::<_, Vec<usize>>::new(), Vec::<Vec<u32>>::new());
    for item in 0..items {
        let elements = fields.iter().enumerate().map(|(n, &field)| (field, places[n * items + item]));
        let is_free =
            |colour: &usize| elements.clone().all(|at| taken.get(&at).is_none_or(|own| !own.contains(colour)));
        let colour = (0..).find(is_free).expect("colours do not run out");
        elements.for_each(|element| taken.entry(element).or_default().push(colour));
        colours.resize(colours.len().max(colour + 1), Vec::new());
        colours[colour].push(item as u32);
    }
    colours
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_differ_in_colour_only_where_they_share_an_element() {
        let places = [0, 1, 2, 3, 1, 2, 3, 3];
        assert_eq!(colours(&[7, 7], &places), [vec![0, 2], vec![1, 3]]);
        assert_eq!(colours(&[7, 8], &places), [vec![0, 1, 2], vec![3]]);
    }
}
