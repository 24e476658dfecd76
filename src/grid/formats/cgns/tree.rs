//! The tree of named nodes that both containers hold, with its links followed.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::container::{Array, Result, Stored, text, values};
use super::{adf, hdf};
use crate::grid::formats::input::{Input, unreadable};

/// The most links that may be followed to reach one node.
const LINKS: usize = 16;
/// How many times over a file's bytes may be used, through links or through pointers that should not be shared.
const REUSE: u64 = 8;
/// The bytes that opening a node counts for, and listing one.
const NODE: u64 = 128;
const MEMBER: u64 = 8;

/// What to do at a link to another file.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum OtherFiles {
    #[default]
    Follow,
    /// Read nothing more.
    Stop,
}

/// What the nodes of a file, and of those that it links to, share.
#[derive(Default)]
struct Files {
    roots: RefCell<HashMap<PathBuf, Rc<dyn Stored>>>,
    /// The bytes that may still be read. This bounds the work on a tree whose branches lead into each other.
    allowance: Cell<u64>,
    other_files: OtherFiles,
    has_stopped: Cell<bool>,
}

impl Files {
    fn add(&self, input: &Input) -> Result<Rc<dyn Stored>> {
        let (root, length) = if adf::is_adf(input.head()) { adf::open(input)? } else { hdf::open(input)? };
        self.allowance.set(self.allowance.get() + REUSE * length);
        self.roots.borrow_mut().insert(identity(input.path()), root.clone());
        Ok(root)
    }

    fn root(&self, path: &Path) -> Result<Rc<dyn Stored>> {
        let known = self.roots.borrow().get(&identity(path)).cloned();
        match known {
            Some(root) => Ok(root),
            None if path.is_file() && self.other_files == OtherFiles::Stop => {
                self.has_stopped.set(true);
                self.allowance.set(0);
                Err("other files are not read here".into())
            }
            None if path.is_file() => self.add(&Input::open(path).map_err(unreadable)?),
            None => Err("there is no such file".into()),
        }
    }

    fn spend(&self, bytes: u64) -> Result<()> {
        let left = self.allowance.get().checked_sub(bytes);
        self.allowance.set(left.unwrap_or(0));
        left.map(drop).ok_or("the file is damaged: it refers to the same nodes over and over".into())
    }
}

fn identity(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or(path.to_owned())
}

/// A node, whose errors say where in the tree it is.
#[derive(Clone)]
pub(super) struct Node {
    pub name: String,
    pub path: String,
    stored: Rc<dyn Stored>,
    file: Rc<Path>,
    files: Rc<Files>,
}

impl Node {
    pub fn root(input: &Input, other_files: OtherFiles) -> Result<Self> {
        let files = Rc::new(Files { other_files, ..Files::default() });
        let stored = files.add(input)?;
        Ok(Self { name: String::new(), path: String::new(), stored, file: input.path().into(), files })
    }

    /// Whether reading has [stopped](OtherFiles::Stop) at a link.
    pub fn has_stopped(&self) -> bool {
        self.files.has_stopped.get()
    }

    /// A message about this node.
    pub fn fault(&self, problem: impl AsRef<str>) -> String {
        format!("at {:?}: {}", self.path, problem.as_ref())
    }

    pub fn label(&self) -> Result<String> {
        self.stored.label().map_err(|problem| self.fault(problem))
    }

    /// The names of its children, none of which is opened.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.stored.members().iter().map(|(name, _)| name.as_str())
    }

    pub fn child(&self, name: &str) -> Result<Option<Self>> {
        self.child_within(name, &mut { LINKS })
    }

    pub fn required(&self, name: &str) -> Result<Self> {
        self.child(name)?.ok_or_else(|| self.fault(format!("{name} is missing")))
    }

    /// Each child with its label, in the order in which they were written.
    pub fn children(&self) -> impl Iterator<Item = Result<(String, Self)>> {
        self.children_except(&[]).map(|(_, child)| child)
    }

    /// The same, each after its name, and without opening the `known` ones.
    pub fn children_except(&self, known: &[&str]) -> impl Iterator<Item = (&str, Result<(String, Self)>)> {
        self.stored.members().iter().filter(|member| !known.contains(&member.0.as_str())).map(|member| {
            let child = self.open(member, &mut { LINKS });
            (member.0.as_str(), child.and_then(|child| Ok((child.label()?, child))))
        })
    }

    pub fn labelled(&self, label: &str) -> Result<Vec<Self>> {
        let wanted = |child: Result<(String, Self)>| child.map(|(own, child)| (own == label).then_some(child));
        self.children().filter_map(|child| wanted(child).transpose()).collect()
    }

    /// The node's data, which the caller may then read once.
    pub fn array(&self) -> Result<Box<dyn Array + '_>> {
        let array = self.stored.array().and_then(|array| array.ok_or("its data is missing".into()));
        array.and_then(|array| self.files.spend(array.bytes()).map(|()| array)).map_err(|problem| self.fault(problem))
    }

    /// All its values, if there are at most so many.
    pub fn values(&self, most: usize) -> Result<Vec<f64>> {
        values(&*self.array()?, most).map_err(|problem| self.fault(problem))
    }

    /// The scale and the offset that turn its values into dimensional ones.
    pub fn conversion(&self) -> Result<[f64; 2]> {
        let Some(node) = self.child("DataConversion")? else { return Ok([1.0, 0.0]) };
        match node.values(2)?[..] {
            [scale, offset] if scale.is_normal() && offset.is_finite() => Ok([scale, offset]),
            _ => Err(node.fault("it should be a scale other than zero, and an offset")),
        }
    }

    /// Its [values](Self::values), after their conversion.
    pub fn converted(&self, most: usize) -> Result<Vec<f64>> {
        let [scale, offset] = self.conversion()?;
        Ok(self.values(most)?.iter().map(|value| value * scale + offset).collect())
    }

    /// Whether all its values are zero, however many they are.
    pub fn is_zero(&self) -> Result<bool> {
        let ([scale, offset], mut is_zero) = (self.conversion()?, true);
        let read = self.array()?.read(&mut |batch| is_zero &= batch.iter().all(|value| value * scale + offset == 0.0));
        read.map(|()| is_zero).map_err(|problem| self.fault(problem))
    }

    /// [All its values](Self::values), which must be whole and not negative.
    pub fn integers(&self, most: usize) -> Result<Vec<usize>> {
        let whole = |value: f64| match (0.0..1e15).contains(&value) && value.fract() == 0.0 {
            true => Ok(value as usize),
            false => Err(self.fault(format!("{value} is not a size or an index"))),
        };
        self.values(most)?.into_iter().map(whole).collect()
    }

    /// Empty if it has no data.
    pub fn text(&self) -> Result<String> {
        let read = |array: Option<Box<dyn Array + '_>>| array.map_or(Ok(String::new()), |array| text(&*array));
        self.stored.array().and_then(read).map_err(|problem| self.fault(problem))
    }

    /// The text of a child that may be absent.
    pub fn text_of(&self, name: &str) -> Result<Option<String>> {
        Ok(self.child(name)?.map(|child| child.text()).transpose()?.filter(|text| !text.is_empty()))
    }

    fn child_within(&self, name: &str, links: &mut usize) -> Result<Option<Self>> {
        let member = self.stored.members().iter().find(|member| member.0 == name);
        member.map(|member| self.open(member, links)).transpose()
    }

    fn open(&self, member: &(String, u64), links: &mut usize) -> Result<Self> {
        let mut child = Self { name: member.0.clone(), path: format!("{}/{}", self.path, member.0), ..self.clone() };
        let opened = self.files.spend(NODE).and_then(|()| {
            let stored = self.stored.open(member)?;
            self.files.spend(MEMBER * stored.members().len() as u64)?;
            let Some((file, path)) = stored.link()? else { return Ok((stored, self.file.clone())) };
            let target = self.follow(&file, &path, links).map_err(|problem| {
                let place = if file.is_empty() { format!("{path:?}") } else { format!("{path:?} in {file:?}") };
                format!("the link to {place} cannot be followed: {problem}")
            })?;
            Ok((target.stored, target.file))
        });
        (child.stored, child.file) = opened.map_err(|problem| child.fault(problem))?;
        Ok(child)
    }

    /// `file` is relative to the folder of the file that holds the link.
    fn follow(&self, file: &str, path: &str, links: &mut usize) -> Result<Self> {
        *links = links.checked_sub(1).ok_or("the links go round in a circle")?;
        let file = if file.is_empty() { self.file.clone() } else { self.file.with_file_name(file).into() };
        let root = Self { path: String::new(), stored: self.files.root(&file)?, file, ..self.clone() };
        path.split('/').filter(|name| !name.is_empty()).try_fold(root, |node, name| {
            let child = node.child_within(name, links);
            child
                .map_err(|problem| if *links == 0 { "the links go round in a circle".into() } else { problem })?
                .ok_or(format!("there is no {name:?}"))
        })
    }
}
