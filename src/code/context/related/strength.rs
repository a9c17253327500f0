//! How likely a match is to mean what the changed file means by the name, from zero to one. A namesake is worse than
//! nothing, so a name of one word needs an import, a type or a package to vouch for it.

use super::corpus::Role;
use super::imports::{self, Import};
use super::need::{NEEDS, Relation};
use super::query::{Form, Lookup, Query, Vicinity};
use super::ties::{Place, Ties};
use crate::code::context::lexical;
use crate::domain::tree::file_name;

const MANY_FILES: usize = 20;

impl Ties<'_> {
    pub fn strength(&self, lookup: &Lookup, entry: u32) -> f32 {
        let scanned = self.index.entries[entry as usize];
        let place = Place { entry, file: scanned.file, path: &self.corpus.paths[scanned.file] };
        let is_same_family = scanned.language.family == self.origin.language.family;
        match (lookup.relation, &lookup.query.form) {
            _ if scanned.role == Role::Document => f32::from(lookup.vicinity == Vicinity::Gone) * 0.7,
            (Relation::Sibling, Form::Key(_)) => f32::from(place.path != self.origin.path && self.is_sibling(&place)),
            (Relation::Reference, _) => self.reference(lookup, &place, scanned.role),
            // A member of several words may be a key, or come from a schema.
            (Relation::Definition, _) if scanned.role == Role::Settings => {
                let is_key = matches!(lookup.vicinity, Vicinity::Member | Vicinity::With(_))
                    || lexical::is_shouted(&lookup.query.word);
                f32::from(is_key && lexical::is_compound(&lookup.query.word)) * 0.8
            }
            _ if !is_same_family => 0.0,
            _ if lookup.vicinity == Vicinity::Private => f32::from(place.path.starts_with(self.module)),
            (Relation::Definition, _) => self.definition(lookup, &place),
            (Relation::Consumer | Relation::Test, _) => self.consumer(lookup, &place),
            (_, Form::Definition) => self.namesake(lookup, &place),
            _ => self.peer(lookup, &place),
        }
    }

    fn definition(&self, lookup: &Lookup, place: &Place) -> f32 {
        let word = lookup.query.subject();
        let is_compound = lexical::is_compound(word);
        let bound = match &lookup.vicinity {
            Vicinity::With(qualifier) if !self.mentions(place, qualifier) && !place.path.contains(qualifier) => {
                // A module may be imported under another name.
                return f32::from(self.import_of(qualifier).is_some_and(|(_, files)| files.contains(&place.file)));
            }
            Vicinity::With(qualifier) => self.import_of(qualifier),
            Vicinity::Own
                if place.path != self.origin.path && lexical::stem(place.path) != lexical::stem(&self.origin.path) =>
            {
                return 0.0;
            }
            Vicinity::Member => None,
            _ => self.import_of(word),
        };
        if let Some((import, files)) = bound.filter(|_| place.path != self.origin.path) {
            return self.through_import(import, files, place, is_compound);
        }
        let is_close = self.is_in_package(place) || self.imported.contains(&place.file) || self.names_type_of(place);
        match &lookup.vicinity {
            Vicinity::Member if place.path == self.origin.path => {
                if is_compound {
                    1.0
                } else {
                    0.6
                }
            }
            _ if place.path == self.origin.path => 1.0,
            Vicinity::With(_) => {
                if is_close {
                    1.0
                } else {
                    0.7
                }
            }
            Vicinity::Member if is_compound && is_close => 0.9,
            // What many files call, and one far file defines, is mostly a library's method.
            Vicinity::Member if is_compound => {
                if self.index.mentioning(word).len() > MANY_FILES {
                    0.3
                } else {
                    0.6
                }
            }
            Vicinity::Member => {
                if self.names_type_of(place) {
                    0.3
                } else {
                    0.0
                }
            }
            _ if is_close && self.origin.language.folder_is_package => 0.9,
            _ if self.origin.language.imports_every_name => 0.0,
            _ if is_close => 0.9,
            _ => {
                if is_compound {
                    0.6
                } else {
                    0.0
                }
            }
        }
    }

    /// For a name that an import binds.
    fn through_import(&self, import: &Import, files: &[usize], place: &Place, is_compound: bool) -> f32 {
        // A module may export what the files below it define.
        let passes_it_on = |file: &usize| {
            place.path.starts_with(imports::module_path(self.origin.language, &self.corpus.paths[*file]))
        };
        let is_in_named_folder = || {
            let parts = lexical::parts(&import.module);
            lexical::folder(place.path)
                .split('/')
                .any(|folder| lexical::parts(folder).last().is_some_and(|last| parts.contains(last)))
        };
        let root = lexical::words(&import.module).next().map_or("", |(_, root)| root);
        if files.contains(&place.file) {
            1.0
        } else if files.iter().any(passes_it_on) {
            0.7
        } else if self.origin.language.is_built_in(root) || import.module.starts_with('.') && !files.is_empty() {
            0.0
        } else if is_in_named_folder() || self.origin.language.own_qualifiers.contains(root) {
            if is_compound { 0.7 } else { 0.4 }
        } else {
            if is_compound { 0.3 } else { 0.0 }
        }
    }

    fn consumer(&self, lookup: &Lookup, place: &Place) -> f32 {
        let word = &lookup.query.word;
        let is_compound = lexical::is_compound(word);
        if matches!(lookup.query.form, Form::Phrase(_)) {
            // A receiver of one word may be of any type.
            let is_telling = is_compound || !word.starts_with(char::is_lowercase) || lookup.relation == Relation::Test;
            return if is_telling || self.importers.is_some_and(|found| found.is_in(place.entry)) { 1.0 } else { 0.4 };
        }
        if place.path == self.origin.path {
            return if is_compound || lookup.vicinity == Vicinity::Anywhere { 1.0 } else { 0.3 };
        }
        let definitions = self.index.matches(&Query::new(word, Form::Definition));
        let is_unique = definitions.is_none_or(|found| found.files <= 2);
        // A file that defines the name itself means its own.
        let defines_it = definitions.is_some_and(|found| found.is_in(place.entry));
        let imports_it = self.importers.is_some_and(|found| found.is_in(place.entry));
        let is_close = imports_it || self.is_in_package(place);
        let strength = match &lookup.vicinity {
            Vicinity::With(owner) if self.mentions(place, owner) => {
                if is_compound || is_unique {
                    1.0
                } else {
                    0.25
                }
            }
            Vicinity::Anywhere if defines_it => 0.0,
            Vicinity::Anywhere if is_close => 1.0,
            Vicinity::Anywhere if self.origin.language.imports_every_name && !is_unique => 0.0,
            _ if !is_compound => {
                if word.starts_with(char::is_uppercase) && is_unique {
                    0.4
                } else {
                    0.0
                }
            }
            Vicinity::Member if is_close || self.imported.contains(&place.file) => 1.0,
            Vicinity::Member => 0.6,
            _ if is_unique => 0.9,
            _ => {
                if is_close {
                    0.6
                } else {
                    0.2
                }
            }
        };
        match defines_it {
            true if is_close && is_compound => strength * 0.6,
            true => strength * 0.3,
            false => strength,
        }
    }

    /// For another definition of a changed function.
    fn namesake(&self, lookup: &Lookup, place: &Place) -> f32 {
        let is_sibling = self.is_sibling(place);
        let (if_compound, if_plain) = match &lookup.vicinity {
            _ if place.path == self.origin.path => (0.5, 0.0),
            Vicinity::With(parent) if self.mentions(place, parent) => (1.0, 0.4),
            _ if is_sibling => (1.0, 0.3),
            _ => (0.6, 0.0),
        };
        if lexical::is_compound(&lookup.query.word) { if_compound } else { if_plain }
    }

    /// For another user of what the changed lines use.
    fn peer(&self, lookup: &Lookup, place: &Place) -> f32 {
        let is_telling = match (&lookup.query.form, &lookup.vicinity) {
            (Form::Line(_), _) => true,
            (_, Vicinity::With(qualifier)) => {
                self.mentions(place, qualifier) && lexical::is_compound(&lookup.query.word)
            }
            _ => lexical::is_compound(&lookup.query.word),
        };
        if lookup.relation == Relation::State && place.path == self.origin.path {
            return if is_telling { 1.0 } else { 0.5 };
        } else if !is_telling {
            return 0.0;
        }
        let is_close = self.imported.contains(&place.file) || self.importers.is_some_and(|it| it.is_in(place.entry));
        // How others use a library tells little about this change.
        let definitions = self.index.matches(&Query::new(&lookup.query.word, Form::Definition));
        let is_foreign = lookup.query.form == Form::Use && definitions.is_none_or(|found| found.files == 0);
        let is_sibling = self.is_sibling(place);
        match lookup.relation {
            Relation::Sibling if is_foreign => {
                if is_sibling && place.path != self.origin.path {
                    0.6
                } else {
                    0.2
                }
            }

            _ if is_sibling => 1.0,
            _ if is_close || lexical::folder(place.path) == lexical::folder(&self.origin.path) => 0.8,
            Relation::State => 0.25,
            _ => 0.6,
        }
    }

    fn reference(&self, lookup: &Lookup, place: &Place, role: Role) -> f32 {
        if let Vicinity::With(table) = &lookup.vicinity {
            return f32::from(self.mentions(place, table) && !NEEDS.paths.translations.is_match(&self.origin.path));
        }
        let is_phrase = matches!(lookup.query.form, Form::Phrase(_));
        // Files of settings share the words of their tools, and only variables and paths tie one to another.
        let is_among_settings = self.origin.language.is_config && role == Role::Settings;
        let subject = lookup.query.subject();
        if is_phrase && is_among_settings && !lexical::is_shouted(subject) && !subject.contains('/') {
            return f32::from(subject == file_name(&self.origin.path) && !NEEDS.paths.ci.is_match(&self.origin.path))
                * 0.5;
        }
        if place.path == self.origin.path { 0.5 } else { 1.0 }
    }
}
