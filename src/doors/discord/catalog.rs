//! The commands and their options. Registration, checks, autocomplete and help all read this one table.

use crate::app::limits;

/// The most characters in an option that is one name, and in one that is a list.
const NAME_CHARS: usize = 200;
const LIST_CHARS: usize = 2_000;

/// What autocomplete offers.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Names {
    Species,
    Skills,
    Worlds,
    Editions,
    Games,
    Gifts,
    Partners,
    Keys,
    SavedPlans,
    ActiveAnimals,
    /// Ancestors too.
    Animals,
    /// Species, each followed by what [`crate::domain::formats::roster`] reads.
    NewAnimals,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Text,
    One(Names),
    /// With commas between them.
    Many(Names),
    Sex,
    Number(i32, i32),
    Flag,
    File,
}

impl Kind {
    pub fn max_chars(self) -> usize {
        if matches!(self, Self::Many(_)) { LIST_CHARS } else { NAME_CHARS }
    }
}

pub struct Parameter {
    pub name: &'static str,
    pub kind: Kind,
    pub about: &'static str,
    pub is_required: bool,
}

#[derive(Debug, Clone, Copy)]
pub enum Verb {
    Monster,
    Pair,
    Plan,
    ShowPlans,
    Replan,
    DeletePlan,
    ListStable,
    Add,
    Edit,
    Remove,
    SetWorlds,
    Import,
    Sources,
    Library,
    Breed,
    Odds,
    Pedigree,
    Kinship,
    Check,
    Game,
    Token,
    Help,
}

pub struct Command {
    pub verb: Verb,
    /// A subcommand's is its group's and its own, with a space between.
    pub name: &'static str,
    pub about: &'static str,
    /// The required ones come first.
    pub parameters: &'static [Parameter],
    /// Whether only its user ever sees the answer.
    pub is_private: bool,
}

const fn optional(name: &'static str, kind: Kind, about: &'static str) -> Parameter {
    Parameter { name, kind, about, is_required: false }
}

const fn required(name: &'static str, kind: Kind, about: &'static str) -> Parameter {
    Parameter { is_required: true, ..optional(name, kind, about) }
}

const fn public(
    verb: Verb,
    name: &'static str,
    about: &'static str,
    parameters: &'static [Parameter],
) -> Command {
    Command { verb, name, about, parameters, is_private: false }
}

const fn private(
    verb: Verb,
    name: &'static str,
    about: &'static str,
    parameters: &'static [Parameter],
) -> Command {
    Command { is_private: true, ..public(verb, name, about, parameters) }
}

const SPECIES: Kind = Kind::One(Names::Species);
const ANIMAL: Kind = Kind::One(Names::Animals);
const ACTIVE_ANIMAL: Kind = Kind::One(Names::ActiveAnimals);
const SAVED_PLAN: Kind = Kind::One(Names::SavedPlans);
const SKILLS: Kind = Kind::Many(Names::Skills);
const WORLDS: Kind = Kind::Many(Names::Worlds);
/// Each game has its own limits within these.
const PLUS: Kind = Kind::Number(0, 255);
const LEVEL: Kind = Kind::Number(1, 255);
const GENERATIONS: Kind = Kind::Number(1, limits::PICTURED_GENERATIONS as i32);
const EDITION: Parameter = optional("edition", Kind::One(Names::Editions), "The edition that you play");
const LINK: Parameter = optional("link", Kind::Flag, "Breed over the link cable");
const FEWEST_STEPS: Parameter =
    optional("fewest-steps", Kind::Flag, "Count breeds and catches, in place of battles");
const BOOST: Parameter =
    optional("boost", Kind::Flag, "Use the item that boosts an egg, if the game has one");
const PRIVATE: Parameter = optional("private", Kind::Flag, "Show the answer only to you");

/// The commands that have subcommands.
pub const GROUPS: [(&str, &str); 2] = [("plans", "Your saved plans"), ("stable", "Your own monsters")];

#[rustfmt::skip]
pub const COMMANDS: &[Command] = &[
    public(Verb::Monster, "monster", "Look up a monster and its recipes", &[
        required("species", SPECIES, "The monster"),
        PRIVATE,
    ]),
    public(Verb::Pair, "pair", "See what two species give", &[
        required("base", SPECIES, "The parent that is chosen first, or the mother"),
        required("mate", SPECIES, "The other parent"),
        optional("plus", PLUS, "The higher of the parents' pluses"),
        LINK,
        PRIVATE,
    ]),
    public(Verb::Plan, "plan", "Find the cheapest way from your stable to a monster", &[
        required("target", SPECIES, "The monster that you want"),
        optional("skills", SKILLS, "Skills that it must be able to learn, with commas between them"),
        optional("worlds", WORLDS, "Where you can catch monsters, with commas between them"),
        optional("plus", PLUS, "The least plus that it must have"),
        optional("sex", Kind::Sex, "The sex that it must have"),
        optional("keep", Kind::Many(Names::ActiveAnimals), "Monsters of yours that must not be used"),
        optional("avoid", Kind::Many(Names::Species), "Species that must not be used"),
        optional("fresh", Kind::Flag, "Breed a new one even if you own or could catch one"),
        optional("also", Kind::Many(Names::Species), "More monsters to end with, with commas between them; \
            each as in: Healer F +4 with Revive"),
        optional("max-others", Kind::Number(0, 255), "Where skills pass by chance: the most that it may have besides"),
        optional("min-stats", Kind::Text, "Where stats pass by chance: the least that it must have, as in: \
            hp 90, atk 100"),
        optional("require", Kind::Many(Names::ActiveAnimals), "Monsters of yours that must be used"),
        optional("change-sex", Kind::Flag, "Change sexes wherever a pair needs it, if the game has an item for that"),
        BOOST,
        optional("meat", Kind::Number(0, u16::MAX as i32), "The meat score that you spend on a try to catch"),
        FEWEST_STEPS,
        optional("longer", Kind::Flag, "Search for up to 30 seconds"),
        EDITION,
        LINK,
        PRIVATE,
    ]),
    private(Verb::ShowPlans, "plans show", "List your saved plans, or carry on with one", &[
        optional("plan", SAVED_PLAN, "The plan to carry on with"),
    ]),
    private(Verb::Replan, "plans replan", "Work a saved plan out again from your stable", &[
        required("plan", SAVED_PLAN, "The plan"),
    ]),
    private(Verb::DeletePlan, "plans delete", "Delete a saved plan", &[
        required("plan", SAVED_PLAN, "The plan"),
    ]),
    private(Verb::ListStable, "stable list", "List your monsters", &[
        optional("species", SPECIES, "Only those of this species"),
        optional("all", Kind::Flag, "Also those that are used up or retired"),
    ]),
    private(Verb::Add, "stable add", "Add monsters to your stable", &[
        required("monsters", Kind::Many(Names::NewAnimals), r#"Each as: species M or F, and if you like +2 L15 x3 "name" with Heal and Zap. Commas go between."#),
        optional("skills", SKILLS, "Skills that each of them knows, with commas between them"),
    ]),
    private(Verb::Edit, "stable edit", "Change one of your monsters", &[
        required("monster", ACTIVE_ANIMAL, "Its tag, name or species"),
        optional("name", Kind::Text, "Its new name"),
        optional("level", LEVEL, "Its level"),
        optional("plus", PLUS, "Its plus"),
        optional("sex", Kind::Sex, "Its sex"),
        optional("skills", SKILLS, "All the skills that it knows, with commas between them"),
    ]),
    private(Verb::Remove, "stable remove", "Take monsters out of your stable", &[
        required("monsters", Kind::Many(Names::ActiveAnimals), "Their tags, names or species, with commas between them"),
        optional("anyway", Kind::Flag, "Remove them even if a saved plan needs them"),
    ]),
    private(Verb::SetWorlds, "stable worlds", "Say where your plans may catch monsters", &[
        optional("worlds", WORLDS, "The worlds that you have reached, with commas between them"),
        EDITION,
        optional("reset", Kind::Flag, "Go back to every world and edition"),
    ]),
    private(Verb::Import, "stable import", "Bring your stable up to date with your game's save", &[
        required("file", Kind::File, "The battery save, a .sav or .srm file. You see its list before it is applied"),
    ]),
    private(Verb::Sources, "stable sources", "See or tick the gifts, partners and keys that your plans may use", &[
        optional("gifts", Kind::Many(Names::Gifts), "All the gifts that you can still get, with commas between them"),
        optional("partners", Kind::Many(Names::Partners), "All the partners on loan that you can breed with"),
        optional("keys", Kind::Many(Names::Keys), "All the magic keys to catch with, each as in: GaudyStar 32"),
        optional("farm", Kind::Number(1, limits::FARM_SIZE as i32), "How many monsters your farm holds"),
        optional("reset", Kind::Flag, "Untick all that you do not name here"),
    ]),
    private(Verb::Library, "stable library", "See the species that you have had and lack, and the cheapest next ones", &[
        FEWEST_STEPS,
    ]),
    public(Verb::Breed, "breed", "Breed two of your monsters", &[
        required("base", ACTIVE_ANIMAL, "The parent that is chosen first"),
        required("mate", ACTIVE_ANIMAL, "The other parent"),
        optional("name", Kind::Text, "The child's name"),
        optional("sex", Kind::Sex, "The child's sex, if it is not left to chance"),
        optional("simulate", Kind::Flag, "In a studbook: draw the young by chance, in place of recording \
            one that was born"),
        optional("pick", SPECIES, "The child, where the pair has an offer"),
        optional("skills", SKILLS, "The skills that you pick for it, or that it really hatched with; none for none"),
        BOOST,
        optional("base-level", LEVEL, "The level that the base has reached by now"),
        optional("mate-level", LEVEL, "The level that the mate has reached by now"),
        LINK,
        PRIVATE,
    ]),
    public(Verb::Odds, "odds", "See the odds of an egg", &[
        required("base", ACTIVE_ANIMAL, "One parent"),
        required("mate", ACTIVE_ANIMAL, "The other parent"),
        optional("skills", SKILLS, "Skills that the egg must have, with commas between them"),
        optional("max-others", Kind::Number(0, 255), "The most that it may have besides"),
        optional("sex", Kind::Sex, "The sex that it must have"),
        BOOST,
        PRIVATE,
    ]),
    public(Verb::Pedigree, "pedigree", "Draw the ancestors of one of your monsters", &[
        required("monster", ANIMAL, "Its tag, name or species"),
        optional("generations", GENERATIONS, "How far back to go; 4 if you leave it out"),
        PRIVATE,
    ]),
    public(Verb::Kinship, "kinship", "See how two of your monsters are related", &[
        required("first", ANIMAL, "One's tag, name or species"),
        required("second", ANIMAL, "The other's"),
        PRIVATE,
    ]),
    public(Verb::Check, "check", "Check and draw a plan file", &[
        required("file", Kind::File, "A text file with lines such as: base + mate = child"),
        optional("encoding", Kind::Text, "If the file is not Unicode or Western: such as windows-1251 or shift_jis"),
        PRIVATE,
    ]),
    public(Verb::Game, "game", "See which game is played here, or choose it", &[
        optional("game", Kind::One(Names::Games), "The game to play; in a server, only its managers may choose"),
        PRIVATE,
    ]),
    private(Verb::Token, "token", "Get a token to use your stable in the playground; it replaces your last one", &[]),
    private(Verb::Help, "help", "See what the bot can do", &[]),
];
