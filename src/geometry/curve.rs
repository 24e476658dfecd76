//! What is read off a curve of points, between them and never beyond them.

/// Every x at which the curve passes this y, and whether it is rising there.
pub fn crossings(curve: &[[f64; 2]], y: f64) -> impl DoubleEndedIterator<Item = (f64, bool)> {
    let passing = curve.array_windows().filter(move |[a, b]| (a[1] < y) != (b[1] < y));
    passing.map(move |[a, b]| (a[0] + (b[0] - a[0]) * (y - a[1]) / (b[1] - a[1]), a[1] < y))
}

/// The curve's y where it first passes this x; not a number if it never does.
pub fn at(curve: &[[f64; 2]], x: f64) -> f64 {
    let Some([a, b]) = curve.array_windows().find(|[a, b]| (a[0] < x) != (b[0] < x)) else { return f64::NAN };
    a[1] + (b[1] - a[1]) * (x - a[0]) / (b[0] - a[0])
}
