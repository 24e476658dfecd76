//! Properties of the case format as a whole: of random cases, and of every key in the schema.

use std::path::Path;

use fulmar::case::Case;
use fulmar::case::Settings;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::Value;

use crate::samples::{Channel, assert_mentions};

/// A piece of a case's text.
#[derive(Clone, Debug)]
enum Token {
    /// A key or a fixed word, whose letter case does not count.
    Word(String),
    Exact(String),
    Gap,
    LineEnd,
}

/// Splits a template, in which `$` stands for the next of `values` and all else is keys, words and punctuation.
fn tokens(template: &str, values: &[toml::Value]) -> Vec<Token> {
    let mut values = values.iter();
    let token = |letter| match letter {
        '$' => Token::Exact(values.next().unwrap().to_string()),
        ' ' => Token::Gap,
        '\n' => Token::LineEnd,
        _ => Token::Word(letter.into()),
    };
    template.chars().map(token).collect()
}

prop_compose! {
    fn boundary()(
        (kind, keys) in select(&[("wall", "temperature_ratio"), ("outflow", "pressure_ratio")][..]),
        ratio in 1e-3..1e3f64, name in "[^\\p{C}\\s]\\PC{0,8}", patch in ".{0,8}", block in 1..2000i64,
        face in select(&["imin", "imax", "kmin", "kmax"][..]), first in 1..500i64, cells in 1..500i64,
    ) -> Vec<Token> {
        let on = format!("[$, {{ block = $, face = '{face}', j = $ }}]");
        let values = [name.into(), ratio.into(), patch.into(), block.into(), vec![first, first + cells].into()];
        tokens(&format!("[[boundary]]\nname = $\ntype = '{kind}'\n{keys} = $\non = {on}\n"), &values)
    }
}

prop_compose! {
    fn case()(
        file in ".{1,12}", up in select(&["y", "z"][..]), model in select(&["euler", "laminar", "sa-neg"][..]),
        mach in 0.03..50.0, alpha in -180.0..180.0, reynolds in 1.0..1e12, area in 1e-9..1e9,
        center in prop::array::uniform3(-1e9..1e9), iterations in 1..i64::MAX,
        boundaries in prop::collection::vec(boundary(), 0..3),
    ) -> (Vec<Token>, [f64; 2]) {
        let template = format!(
            "solver.max_iterations = $\n[grid]\nfile = $\nup = '{up}'\n\
             [flow]\nmodel = '{model}'\nmach = $\nalpha = $\nreynolds = $\n\
             [reference]\narea = $\nlength = 1\nmoment_center = $\n"
        );
        let numbers = [mach, alpha, reynolds, area].map(toml::Value::Float);
        let values = [&[iterations.into(), file.into()], &numbers[..], &[center.to_vec().into()]].concat();
        ([tokens(&template, &values), boundaries.concat()].concat(), [mach, alpha])
    }
}

/// The text, with each of the choices that a user or an editor has made by the next of `habits`.
fn written(tokens: &[Token], habits: &[usize]) -> String {
    let piece = |(token, habit): (&Token, &usize)| match token {
        Token::Word(word) if habit % 2 == 1 => word.to_uppercase(),
        Token::Word(text) | Token::Exact(text) => text.clone(),
        Token::Gap => [" ", "\t", "", "  "][habit % 4].into(),
        Token::LineEnd => ["\n", "\r\n", " \t\r\n\r\n", " # Note\n\n\t"][habit % 4].into(),
    };
    let mark = ["", "\u{feff}"][habits[0] / 4].to_owned();
    [mark].into_iter().chain(tokens.iter().zip(habits.iter().cycle()).map(piece)).collect()
}

fn settings(text: &str) -> Settings {
    Case::parse(text, Path::new("case.toml"), &[]).unwrap().settings().clone()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_case_round_trips_however_it_is_typed(
        (tokens, numbers) in case(),
        habits in prop::collection::vec(0..8usize, 1..40),
    ) {
        let clean = settings(&written(&tokens, &[0]));
        prop_assert_eq!([clean.flow.mach, clean.flow.alpha], numbers);
        prop_assert_eq!(&settings(&written(&tokens, &habits)), &clean);
        prop_assert_eq!(&settings(&toml::to_string(&clean).unwrap()), &clean);
    }
}

/// Every key of a schema, as a path for `--set` that leads through the first entry of each list.
fn paths(schema: &Value, path: &str) -> Vec<String> {
    let keys = schema["properties"]
        .as_object()
        .into_iter()
        .flatten()
        .flat_map(|(key, schema)| [vec![format!("{path}{key}")], paths(schema, &format!("{path}{key}."))].concat());
    let items = schema.get("items").into_iter().flat_map(|items| paths(items, &format!("{path}1.")));
    let choices = schema["anyOf"].as_array().into_iter().flatten().flat_map(|choice| paths(choice, path));
    keys.chain(items).chain(choices).collect()
}

#[test]
fn every_key_is_suggested_when_mistyped_and_explained_when_misused() {
    let paths = paths(&serde_json::from_str(&Case::schema().json()).unwrap(), "");
    assert!(paths.contains(&"boundary.1.on.1.face".to_owned()));
    let case = Channel::Plane.case() + "[[output.slices]]\nx = 1\n[[design.constraints]]\nof = 'cm'\n[[design.point]]";
    let refusal = |set: &str| Case::parse(&case, Path::new("case.toml"), &[set]).unwrap_err();
    for path in paths {
        let key = path.rsplit('.').next().unwrap();
        let (mistyped, misused) = (format!("{path}q=1"), format!("{path}=1979-05-27"));
        assert_mentions(refusal(&mistyped), &[&mistyped, &format!("did you mean `{key}`?")]);
        assert_mentions(refusal(&misused), &[&misused, "expected ", &format!("for `{key}`")]);
    }
}
