//! Who a world says its robots are.

use anyhow::{Context, anyhow, ensure};
use serde::Deserialize;
use tutela_core::name::check_name;
use tutela_core::task::{RoleId, Task};
use tutela_worlds::{Member, Phase};

pub(super) const PROTOCOL: u32 = 1;
const MOST_TICK_MS: u64 = 86_400_000;

/// A world's first line.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Hello {
    protocol: u32,
    pub tick_ms: u64,
    #[serde(default)]
    pub teaches: bool,
    #[serde(default)]
    pub phases: Vec<Phase>,
    groups: Vec<DeclaredGroup>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct DeclaredGroup {
    role: String,
    count: u32,
    names: Option<Vec<String>>,
    teams: Option<Vec<Option<String>>>,
}

/// The robots of one role.
pub(super) struct Group {
    pub role: RoleId,
    /// The number of its first robot in the world.
    pub first: usize,
    pub count: usize,
    declared: DeclaredGroup,
}

impl Group {
    pub fn member(&self, row: usize) -> Member {
        let DeclaredGroup { role, names, teams, .. } = &self.declared;
        let name =
            names.as_ref().map_or_else(|| format!("{role}-{}", row + 1), |it| it[row].clone());
        Member { name, role: self.role, team: teams.as_ref().and_then(|it| it[row].clone()) }
    }
}

impl Hello {
    pub fn groups(self, task: &Task) -> anyhow::Result<Vec<Group>> {
        let Self { protocol, tick_ms, .. } = self;
        ensure!(protocol == PROTOCOL, "it speaks protocol {protocol}, and Tutela {PROTOCOL}");
        ensure!(
            (1..=MOST_TICK_MS).contains(&tick_ms),
            "`tick_ms` must be from 1 to {MOST_TICK_MS}"
        );
        let (mut groups, mut first) = (Vec::<Group>::new(), 0);
        for declared in self.groups {
            let (role, count) = (task.role_named(&declared.role)?, declared.count as usize);
            ensure!(groups.iter().all(|it| it.role != role.id), "role `{}` comes twice", role.name);
            declared.check().with_context(|| format!("role `{}`", role.name))?;
            groups.push(Group { role: role.id, first, count, declared });
            first += count;
        }
        ensure!(first > 0, "it has no robots");
        Ok(groups)
    }
}

impl DeclaredGroup {
    fn check(&self) -> anyhow::Result<()> {
        let Self { count, names, teams, .. } = self;
        let lengths =
            [("names", names.as_ref().map(Vec::len)), ("teams", teams.as_ref().map(Vec::len))];
        for (what, length) in lengths {
            let length = length.unwrap_or(*count as usize);
            ensure!(length == *count as usize, "there are {length} {what} for {count} robots");
        }
        let mut all = names.iter().flatten().chain(teams.iter().flatten().flatten());
        all.try_for_each(|name| check_name(name)).map_err(|cause| anyhow!(cause))
    }
}
