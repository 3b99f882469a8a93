//! Labels as people write them, made into classes.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

use super::{Unfit, numbers::number};
use crate::spec::{Preview, Shards};

/// The most classes in a data set.
const MAX_CLASSES: usize = 100;

/// What two spellings of one label have in common: `Yes`, `yes `, `TRUE` and `1.0` are all `1`.
pub fn key(label: &str) -> String {
    let label = if label.is_ascii() {
        label.to_ascii_lowercase()
    } else {
        label.nfkc().flat_map(char::to_lowercase).collect()
    };
    match label.trim() {
        "1" | "true" | "yes" | "insincere" => "1".into(),
        "0" | "false" | "no" | "sincere" => "0".into(),
        other => number(other).map_or_else(|| other.into(), |number| (number + 0.0).to_string()),
    }
}

struct Class {
    key: String,
    name: String,
    first: String,
    count: usize,
}

/// The classes that have been met so far.
#[derive(Default)]
pub struct Classes {
    all: Vec<Class>,
    by_key: HashMap<String, usize>,
}

impl Classes {
    /// Counts an example, and gives its class's number for now.
    pub fn enter(&mut self, label: &str, place: impl FnOnce() -> String) -> Result<usize, Unfit> {
        let number = *self.by_key.entry(key(label)).or_insert_with_key(|key| {
            let name = if number(label).is_some() { key } else { label }.chars().take(40).collect();
            self.all.push(Class { key: key.clone(), name, first: place(), count: 0 });
            self.all.len() - 1
        });
        self.all[number].count += 1;
        if number < MAX_CLASSES { Ok(number) } else { Err(Unfit::ManyClasses(MAX_CLASSES)) }
    }

    /// Checks that each class has `needed` examples. Gives the names in their final order, and each
    /// class's place in that. Of two classes, the second is the yes: `1`, or else the rarer.
    pub fn settle(
        self,
        needed: usize,
        questions: bool,
        preview: &mut Preview,
    ) -> Result<(Vec<String>, Vec<usize>), Unfit> {
        let mut order: Vec<(usize, Class)> = self.all.into_iter().enumerate().collect();
        let value = |class: &Class| number(&class.key).unwrap_or(f64::INFINITY);
        order.sort_by(|(_, a), (_, b)| value(a).total_cmp(&value(b)).then(a.key.cmp(&b.key)));
        let mut names: Vec<String> = Vec::new();
        if let [(_, a), (_, b)] = order.as_slice() {
            if questions && [&a.key, &b.key] == ["0", "1"] {
                names = Shards::sincerity();
            } else if b.count > a.count && number(&b.key).is_none() {
                order.reverse();
            }
        }
        names.extend(order.iter().skip(names.len()).map(|(_, class)| class.name.clone()));
        preview.classes =
            names.iter().cloned().zip(order.iter().map(|(_, class)| class.count)).collect();

        match (order.as_slice(), order.iter().min_by_key(|(_, class)| class.count)) {
            (_, None) => Err(Unfit::Empty),
            ([(_, only)], _) => Err(Unfit::OneClass(only.name.clone())),
            (_, Some((_, Class { name, first, count, .. }))) if *count < needed => {
                Err(Unfit::Rare {
                    class: name.clone(),
                    first: first.clone(),
                    count: *count,
                    needed,
                })
            }
            _ => {
                let place = |number| {
                    order.iter().position(|class| class.0 == number).expect("every class is there")
                };
                Ok((names, (0..order.len()).map(place).collect()))
            }
        }
    }
}
