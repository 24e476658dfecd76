//! Inverse distance weighting over a tree of clusters (Luke, Collins and Blades, J. Comput. Phys. 231, 2012).
//!
//! A far cluster counts as one node. It gives way to its halves gradually as it nears, so the weights are smooth: a jump,
//! however small, would fold the thin cells of a wake.

use glam::DVec3;

/// A cluster gives way while its radius grows from the first to the second of these shares of its distance.
const OPENING: [f64; 2] = [0.35, 0.6];

/// The first clusters are the nodes themselves, and any other follows its halves.
pub struct Clusters(Vec<Cluster>);

struct Cluster {
    centre: DVec3,
    squared_radius: f64,
    area: f64,
    halves: [usize; 2],
}

impl Clusters {
    /// Of one node or more, each with its area.
    pub fn new(nodes: impl Iterator<Item = (DVec3, f64)>) -> Self {
        let leaf = |(centre, area): (DVec3, f64)| Cluster {
            centre,
            squared_radius: 0.0,
            area: area.max(1e-100),
            halves: [0; 2],
        };
        let mut clusters = Self(nodes.map(leaf).collect());
        clusters.join(&mut Vec::from_iter(0..clusters.count()));
        clusters
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    fn join(&mut self, nodes: &mut [usize]) -> usize {
        if let [only] = *nodes {
            return only;
        }
        let centres = nodes.iter().map(|&node| self.0[node].centre);
        let axis = (centres.clone().fold(DVec3::MIN, DVec3::max) - centres.fold(DVec3::MAX, DVec3::min)).max_position();
        nodes.sort_by(|&a, &b| self.0[a].centre[axis].total_cmp(&self.0[b].centre[axis]));
        let (low, high) = nodes.split_at_mut(nodes.len() / 2);
        let halves = [self.join(low), self.join(high)];
        let [a, b] = halves.map(|half| &self.0[half]);
        let (area, centre) = (a.area + b.area, a.centre.lerp(b.centre, b.area / (a.area + b.area)));
        let squared_radius = nodes.iter().map(|&node| self.0[node].centre.distance_squared(centre)).fold(0.0, f64::max);
        self.0.push(Cluster { centre, squared_radius, area, halves });
        self.0.len() - 1
    }

    /// Lists the clusters that a point takes its value from, and gives the sum of their weights. `open` is scratch space.
    pub fn weights(&self, point: DVec3, weights: &mut Vec<(usize, f64)>, open: &mut Vec<(usize, f64)>) -> f64 {
        let ([far, near], mut sum) = (OPENING.map(|share| share * share), 0.0);
        weights.clear();
        open.push((self.count() - 1, 1.0));
        while let Some((number, mut share)) = open.pop() {
            let cluster = &self.0[number];
            // A node at the point itself outweighs all others.
            let inverse_square = (cluster.centre.distance_squared(point) + 1e-60).recip();
            let nearness = (cluster.squared_radius * inverse_square - far) * (near - far).recip();
            if nearness > 0.0 {
                let opened = smooth_step(nearness);
                open.extend(cluster.halves.map(|half| (half, share * opened)));
                share *= 1.0 - opened;
            }
            if share > 0.0 {
                weights.push((number, share * cluster.area * inverse_square * inverse_square));
                sum += weights[weights.len() - 1].1;
            }
        }
        sum
    }

    /// Each cluster's mean, from the values at the nodes.
    pub fn means(&self, values: &[DVec3]) -> Vec<DVec3> {
        let mut means = values.to_vec();
        for Cluster { area, halves, .. } in &self.0[values.len()..] {
            means.push(halves.iter().map(|&half| means[half] * (self.0[half].area / area)).sum());
        }
        means
    }

    /// The transpose of that.
    pub fn spread(&self, mut values: Vec<DVec3>) -> Vec<DVec3> {
        for Cluster { area, halves, .. } in self.0[self.count().div_ceil(2)..].iter().rev() {
            let own = values.pop().expect("each cluster has a value");
            halves.iter().for_each(|&half| values[half] += own * (self.0[half].area / area));
        }
        values
    }
}

pub fn smooth_step(x: f64) -> f64 {
    let x = x.clamp(0.0, 1.0);
    x * x * (3.0 - 2.0 * x)
}
