//! The name of a force or moment coefficient, such as `cd`, or `cl:flap` for that of one wall.

use std::fmt;
use std::str::FromStr;

#[derive(Clone, Debug, PartialEq)]
pub struct Coefficient {
    pub component: Component,
    /// Without one, it is the whole body's.
    pub boundary: Option<String>,
}

/// As the columns of a polar have them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Component {
    Lift,
    Drag,
    Pitch,
    PressureDrag,
    ViscousDrag,
    Side,
    Roll,
    Yaw,
    Heat,
}

const NAMES: [(&str, Component); 9] = [
    ("cl", Component::Lift),
    ("cd", Component::Drag),
    ("cm", Component::Pitch),
    ("cd_pressure", Component::PressureDrag),
    ("cd_viscous", Component::ViscousDrag),
    ("cy", Component::Side),
    ("roll", Component::Roll),
    ("yaw", Component::Yaw),
    ("heat", Component::Heat),
];

impl Coefficient {
    pub const LIFT: Self = Self { component: Component::Lift, boundary: None };
}

impl FromStr for Coefficient {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, boundary) =
            text.split_once(':').map_or((text, None), |(name, wall)| (name, Some(wall.trim().into())));
        match NAMES.iter().find(|(own, _)| own.eq_ignore_ascii_case(name.trim())) {
            Some(&(_, component)) => Ok(Self { component, boundary }),
            None => Err(format!(
                "`{text}` is no coefficient: expected one of {}; for one wall, write `cd:NAME`",
                NAMES.map(|(name, _)| name).join(", ")
            )),
        }
    }
}

impl fmt::Display for Coefficient {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (name, _) = NAMES.iter().find(|(_, component)| *component == self.component).expect("each has a name");
        self.boundary.iter().fold(write!(out, "{name}"), |written, wall| written.and(write!(out, ":{wall}")))
    }
}
