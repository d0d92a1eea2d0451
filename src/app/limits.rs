//! The limits on what a user may ask for. `docs/limits.md` lists them.

use std::num::NonZeroU32;
use std::time::Duration;

/// In one `animalsAdd`.
pub const ANIMALS_PER_ADD: usize = 5_000;
/// The active animals of a stable that is planned from.
pub const ANIMALS_PER_PLAN: usize = 1_000;
pub const ANIMALS_PER_NATURAL_PLAN: usize = 20_000;
pub const ANIMALS_PER_EGG_PLAN: usize = 12_000;
/// The active animals of a stable of which all pairs are listed.
pub const ANIMALS_PER_LIST_OF_PAIRS: usize = 3_000;
/// The eggs that are drawn for one step of a plan, when it is simulated.
pub const SIMULATED_EGGS: i32 = 200_000;
pub const PLANS_PER_REQUEST: usize = 20;
pub const NEW_SPECIES: usize = 50;
/// A full pedigree of this depth is within the limit on a picture.
pub const PICTURED_GENERATIONS: u32 = 8;
pub const SAVED_PLANS_PER_STABLE: usize = 100;
pub const WANTED_SKILLS: usize = 8;
/// Beside a plan's target.
pub const ALSO_WANTED: usize = 7;
/// The magic keys of a stable. A battery save has room for as many.
pub const KEYS: usize = 32;
pub const FARM_SIZE: u8 = 255;
/// A stable's keys, gifts and library, as a peer sends them.
pub const PLAYTHROUGH_BYTES: usize = 512 << 10;
/// The retired animals, and the used-up ones, among which a battery save's monsters are looked for.
pub const FORMER_ANIMALS_PER_SAVE: u32 = 5_000;
/// In any list of names or ids.
pub const LIST_ITEMS: usize = 1_000;
pub const STEP_COST: u32 = 1_000;
pub const IDEMPOTENCY_KEY_BYTES: usize = 255;
pub const SLUG_BYTES: usize = 64;

pub const OWN_SPECIES: usize = 1_000;
/// The attributes of one animal.
pub const ATTRIBUTES: usize = 256;
pub const ATTRIBUTE_CHARS: usize = 4_000;
/// How far back a pedigree's completeness is counted.
pub const COUNTED_GENERATIONS: u32 = 100;

/// The sires, or the dams, of one set of pairings.
pub const PAIRED_ANIMALS: usize = 50_000;
/// Its sires times its dams.
pub const PAIRS_TO_CHOOSE_FROM: usize = 12_000_000;
/// With a column for the tags, no spreadsheet is wider.
pub const ANIMALS_PER_MATRIX: usize = 16_383;
/// This is a thousand years.
pub const DAYS_PER_ADVANCE: u32 = 336_000;
/// This is in the year 999,999.
pub const LAST_DAY: i64 = 335_999_663;
pub const POPULATION_LIMIT: u32 = 100_000;
/// The active animals of a stable in which days pass.
pub const SIMULATED_ANIMALS: u32 = 200_000;

pub const ADVANCE_TIME: Duration = Duration::from_secs(30);
/// For a question about an animal's ancestors.
pub const LINEAGE_TIME: Duration = Duration::from_secs(30);
/// For the inbreeding of a whole herd.
pub const HERD_TIME: Duration = Duration::from_secs(15 * 60);
pub const USUAL_PLAN_TIME: Duration = Duration::from_secs(2);
pub const PLAN_TIME: Duration = Duration::from_secs(30);
/// For an audit or a diff.
pub const REVIEW_TIME: Duration = Duration::from_secs(30);
pub const GAMES: usize = 1_000;
/// The length of the note on a change or a proposal.
pub const NOTE_CHARS: usize = 4_000;
/// In one page of a feed.
pub const FEED_RECORDS: i32 = 10_000;
pub const USUAL_FEED_RECORDS: i32 = 5_000;
/// The records of one page, as they are sent. With its header, a request stays below the 1 MiB that nginx takes
/// by default.
pub const FEED_PAGE_BYTES: usize = 900_000;
pub const CURSOR_BYTES: usize = 4_096;
/// The unfinished syncs of one account, their bytes in all, and the pages of each.
pub const TRANSFERS: usize = 100;
pub const STAGED_BYTES: i64 = 4 << 30;
pub const MEMBERS_STAGED_BYTES: i64 = 256 << 20;
pub const TRANSFER_PAGES: i64 = 100_000;
/// An unfinished sync is dropped after this.
pub const TRANSFER_AGE: Duration = Duration::from_secs(7 * 24 * 3_600);
pub const GAME_TRANSFER_BYTES: i64 = 256 << 20;
pub const PROPOSAL_BYTES: i64 = 8 << 20;
/// The open proposals of one account.
pub const OPEN_PROPOSALS: usize = 20;
/// Requests that are under way. It is well above the heavy jobs that may wait, which so leave room for light ones.
pub const REQUESTS: usize = 384;
/// Heavy jobs that wait for a core. A request has at most one among them.
pub const WAITING_JOBS: usize = 128;
/// After so much heavy work, a request begins no more.
pub const REQUEST_WORK: Duration = Duration::from_secs(60);
/// The lists that one request reads at once.
pub const LISTS_AT_ONCE: usize = 2;
/// How long a write waits for those before it to the same stable.
pub const STABLE_WAIT: Duration = Duration::from_secs(30);
/// Advances that are under way. Each holds its stable and all its events in memory.
pub const ADVANCES: usize = 10;
pub const ADVANCES_OF_A_CALLER: usize = 2;
/// Exports that are being read from the database. Each holds a connection meanwhile.
pub const EXPORTS: usize = 4;
/// Large exports that wait in temporary files for their readers.
pub const EXPORT_FILES: usize = 32;
/// The size of an export where no temporary file can be written.
pub const EXPORT_BYTES_IN_MEMORY: usize = 256 << 20;
/// The different names of attributes in an export. No spreadsheet has more columns.
pub const EXPORTED_ATTRIBUTES: usize = 16_384;
/// An upload is held in memory, so only a few large ones are taken at once.
pub const LARGE_UPLOADS: usize = 4;
pub const SMALL_UPLOAD_BYTES: usize = 4 << 20;

pub const ENCLOSURES_WITH_TEMPERATURE: usize = 200;
/// In the degrees of the raws, on which water freezes at 10,000.
pub const TEMPERATURE: u16 = 60_000;

/// Those that work, where a member makes them for themselves.
pub const TOKENS_PER_ACCOUNT: usize = 50;
pub const INVITATION_USES: u32 = 10_000;
pub const INVITATION_DAYS: u32 = 365;
/// Those of a whole server that can still be used.
pub const INVITATIONS: usize = 1_000;
/// All addresses together may sign up so many times as often as one.
pub const SIGN_UP_ADDRESSES: NonZeroU32 = NonZeroU32::new(50).expect("it is not 0");
/// The users of one program.
pub const DELEGATED_ACCOUNTS: usize = 100_000;
pub const DELEGATED_ID_BYTES: usize = 200;
/// An account's data, zipped.
pub const TAKEOUT_BYTES: u64 = 256 << 20;
/// Of a whole server.
pub const SUBSCRIPTIONS: usize = 20_000;
/// The events that are being worked out for subscribers at once.
pub const EVENTS: usize = 64;

/// What a member may own, and how many may become members unasked. Of the first two, `None` is no limit.
#[derive(Debug, Clone, Copy, Default)]
pub struct Quota {
    pub stables: Option<usize>,
    /// In all of their stables, living or not.
    pub animals: Option<usize>,
    /// How many may join without an invitation, from one address in an hour. `None` is nobody.
    pub sign_ups: Option<NonZeroU32>,
}
