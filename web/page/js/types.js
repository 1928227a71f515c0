// The shapes of the hub's JSON, as far as the page reads them.

/** Names a policy. @typedef {{role: string, robot: string | null}} PolicyName */

/** @typedef {boolean | number | string | null | (number | string | null)[]} Value */
/** @typedef {Record<string, Value>} State */
/** @typedef {"acting" | "waiting" | "paused" | "offline"} Activity */
/** @typedef {Record<Activity, number>} Counts */
/** @typedef {"new" | "unsure" | "missing" | "disputed" | "not_allowed" | "failed" | "check" | "confirm"} Reason */
/** @typedef {{name: string, role: "owner" | "teacher" | "viewer"}} Me */

/**
 * @typedef {object} Feature
 * @property {string} name
 * @property {"bool" | "choice" | "number" | "scan" | "vector"} type
 * @property {string[]} [values]
 * @property {number | null} [min]
 * @property {number | null} [max]
 * @property {string | null} [unit]
 * @property {number} [tolerance]
 * @property {number} [beams]
 * @property {number} [from_deg]
 * @property {number} [to_deg]
 * @property {"observed" | "sent" | "heard"} source
 * @property {string | null} help
 */

/** @typedef {{name: string, message: boolean, help: string | null}} Action */

/**
 * @typedef {object} Role
 * @property {string | null} description
 * @property {Feature[]} features
 * @property {Action[]} actions
 * @property {string} while_waiting
 * @property {"role" | "own"} policy
 * @property {string} learner
 * @property {number} sure_above
 * @property {number} max_error
 * @property {object[]} rewards
 * @property {{pooled: boolean} | null} q
 */

/**
 * @typedef {object} Task
 * @property {string} name
 * @property {string | null} description
 * @property {number} revision
 * @property {number} silent_after_ms
 * @property {Record<string, Role>} roles
 */

/**
 * Where a robot must choose.
 * @typedef {object} Situation
 * @property {string} role
 * @property {string | null} [robot] Set only where each robot has its own policy.
 * @property {State} state
 * @property {string[]} [allowed]
 */

/** @typedef {Situation & {action: string, also?: string[], question?: string, replaces?: string[]}} Draft */
/** @typedef {Draft & {id: string, revision: number, teacher: string, at: string, import?: string, context?: string, picture?: boolean}} Lesson */

/** @typedef {{uses: number, confirmed: boolean}} LessonUsage */
/** @typedef {"overrules_confirmed" | "against_rule" | "halts" | "repeated" | "overturns_many" | "wavered" | "surprising" | "neighbours" | "much_used"} Doubt */
/** @typedef {{lesson: Lesson, why: Doubt, urgent: boolean, uses: number}} DoubtfulLesson */

/**
 * @typedef {object} Condition
 * @property {string} feature
 * @property {[number, number]} [degrees]
 * @property {number} [from]
 * @property {number} [below]
 * @property {[number, number]} [outside]
 * @property {Value} [is]
 * @property {Value[]} [in]
 * @property {boolean} [or_unknown]
 */

/**
 * It has either an `action` or `never`.
 * @typedef {object} Rule
 * @property {string} role
 * @property {string | null} [robot]
 * @property {Condition[]} when
 * @property {string} [action]
 * @property {string[]} [also]
 * @property {string[]} [never]
 * @property {Record<string, Value[]>} [met]
 * @property {string} [before]
 * @property {string[]} [replaces]
 * @property {string} [question]
 */

/**
 * @typedef {object} RuleRecord
 * @property {number} uses
 * @property {number} for
 * @property {number} against
 * @property {number} overruled
 * @property {boolean} contested
 * @property {Lesson[]} objections
 * @property {Rule | null} narrower
 * @property {string[]} covered_by
 */

/** @typedef {Rule & RuleRecord & Pick<Lesson, "id" | "revision" | "teacher" | "at" | "import">} ListedRule */

/**
 * @typedef {object} RulePreview
 * @property {number} frees
 * @property {number} changes
 * @property {number} sampled
 * @property {string[]} overrules
 * @property {number} overrules_total
 * @property {number} agrees
 * @property {string[]} covered_by
 */

/**
 * @typedef {object} Question
 * @property {string} id
 * @property {string} role
 * @property {string | null} robot
 * @property {State} state
 * @property {string[]} allowed
 * @property {Reason} reason
 * @property {string[]} silent
 * @property {[string, string] | null} either
 * @property {number} waiting
 * @property {number} similar
 * @property {string[]} robots
 * @property {number} waited_ms
 * @property {string | null} context
 * @property {boolean} picture
 * @property {string | null} held_by
 * @property {Lesson[]} [lessons]
 */

/** @typedef {{seen: number, sure: number, agreed: number}} Shadow */

/** @typedef {{robot: string | null, state: State, allowed: string[], seen_by: string, decisions: number, lesson: string | null, rule: string | null}} DisagreementState */
/** @typedef {{role: string, did: string, action: string, settled: boolean}} Choices */
/** @typedef {Choices & {decisions: number, total: number, states: DisagreementState[]}} DisagreementGroup */
/** @typedef {Choices & DisagreementState & {key: string}} Disagreement */

/** @typedef {{total: number, last_minute: number, trend: number[]}} OutcomeCount */

/** @typedef {{is: boolean, why: string[]}} Done */

/**
 * @typedef {object} RoleStatus
 * @property {number} lessons
 * @property {Counts} robots
 * @property {number} decisions
 * @property {number | null} autonomy
 * @property {number} waiting_share
 * @property {Done} done
 * @property {{errors: boolean, new_situations: boolean}} rising
 * @property {number | null} since_new_ms
 * @property {{answered: number, wrong: number, low: number, high: number}} checks
 * @property {number} disputes
 * @property {number} unsettled
 * @property {Shadow} shadow
 * @property {number} disagreements
 * @property {{guess: boolean, answered: number, agreed: number}} close_calls
 * @property {Stage | null} stage
 */

/**
 * @typedef {object} Status
 * @property {number} revision
 * @property {number} task_revision
 * @property {number} rules
 * @property {number} lessons
 * @property {boolean} paused
 * @property {Counts} robots
 * @property {number} decisions
 * @property {number} questions
 * @property {number} optional
 * @property {Record<string, OutcomeCount>} outcomes
 * @property {Shadow} shadow
 * @property {number} messages
 * @property {number} waited_ms
 * @property {number | null} ms_per_answer
 * @property {string[]} paused_robots
 * @property {{count: number, robots: string[]}} unreached
 * @property {string[]} unidentified_agents
 * @property {string[]} refused_agents
 * @property {string | null} store_error
 * @property {Gap[]} missing
 * @property {Record<string, RoleStatus>} roles
 */

/**
 * Entries that an agent knows of and the hub lacks.
 * @typedef {object} Gap
 * @property {string} id
 * @property {string} agent
 * @property {number} agents
 * @property {string[]} robots
 * @property {"connected" | "away" | "announced"} source
 * @property {boolean} stops_robots
 * @property {number} entries
 * @property {number} lessons
 * @property {number} replacements
 * @property {number} confirmations
 * @property {number} undos
 * @property {number} trials
 * @property {number} pauses
 * @property {number} rules
 * @property {number} revocations
 */

/**
 * @typedef {object} Robot
 * @property {string} name
 * @property {string} role
 * @property {string | null} team
 * @property {Activity} status
 * @property {boolean} paused
 * @property {State} state
 * @property {string} action
 */

/**
 * One or more equal decisions in a row.
 * @typedef {object} Moment
 * @property {number} age_ms
 * @property {number} count
 * @property {State} state
 * @property {string[]} allowed
 * @property {string} action
 * @property {boolean} message
 * @property {"asked" | "taught" | "alone" | "shadow" | "paused"} deed
 * @property {boolean} differs
 * @property {boolean} shared
 */

/** @typedef {"imitate" | "practise" | "perform"} Stage */
/** @typedef {{x: number, y: number, heading?: number}} Pose */
/** @typedef {Record<string, Pose>} Poses */
/** @typedef {{poses: Poses, age_ms: number, silent: boolean, lost: string[]}} Tracking */

/**
 * @typedef {object} RobotDetail
 * @property {Robot} robot
 * @property {Moment[]} timeline
 * @property {{world: string} | null} scene
 * @property {Tracking | null} tracking
 * @property {{steps: number, reward: number, guide: string | null} | null} trial
 */

/**
 * @typedef {object} Showing
 * @property {string} import
 * @property {"drive" | "demonstration"} kind
 * @property {boolean} on
 * @property {string} teacher
 * @property {string} at
 * @property {number} lessons
 */

/**
 * @typedef {object} Trial
 * @property {string} id
 * @property {number} number
 * @property {string} robot
 * @property {Stage} stage
 * @property {"terminated" | "truncated" | "interrupted"} ending
 * @property {number} steps
 * @property {number} reward
 * @property {boolean} goal
 * @property {boolean} undone
 * @property {boolean} rolled_back
 * @property {boolean} trajectory
 */

/** How some trials went. @typedef {{trials: number, goals: number | null, steps: number, reward: number}} Figures */
/** @typedef {Figures & {robot: string, rank: number}} RankedRobot */

/**
 * @typedef {object} Results
 * @property {boolean} complete
 * @property {boolean} has_goals
 * @property {Record<Stage, number>} trials
 * @property {Figures | null} recent
 * @property {(Figures & {stage: Stage, upto: number, at: string})[]} curve
 * @property {number} ranked
 * @property {RankedRobot[]} robots
 * @property {RankedRobot | null} worst
 * @property {RankedRobot | null} robot
 */

/** @typedef {{robots: number, trials: number, relearning: boolean, q: QRow[], taken_out: string[]}} PoolState */

/**
 * @typedef {object} QRow
 * @property {State} state
 * @property {Record<string, number>} values
 * @property {string[]} tried
 * @property {string | null} best
 * @property {string | null} taught
 * @property {{from: "lesson" | "rule", also: string[], correction: boolean} | null} advice
 */

/** @typedef {{lessons: number, autonomy: number}} CurvePoint */

/**
 * @typedef {object} Snapshot
 * @property {Status} status
 * @property {Question[]} questions
 * @property {Robot[]} robots
 * @property {{revision: number, robots: number}[]} freed
 * @property {CurvePoint[]} curve
 * @property {{revision: number, feature: string}[]} drift
 */

/**
 * @typedef {object} Explanation
 * @property {string | null} action
 * @property {string | null} guess
 * @property {number} confidence
 * @property {Reason | null} reason
 * @property {string | null} rule
 * @property {string | null} sentence
 * @property {string[]} never
 * @property {Lesson[]} lessons
 */

/**
 * What has become of a lesson, a confirmation or a rule.
 * @typedef {object} Fate
 * @property {"live" | "replaced" | "undone"} standing
 * @property {number | null} undone_at
 * @property {string | null} undone_by
 */

/**
 * @typedef {object} HistoryEvent
 * @property {number} revision
 * @property {string} teacher
 * @property {string} at
 * @property {string} kind
 * @property {string} summary
 * @property {Lesson | null} lesson
 * @property {string | null} sentence
 * @property {number} count
 * @property {number} undoable
 */

/**
 * @typedef {object} Dispute
 * @property {string} role
 * @property {string | null} robot
 * @property {State} state
 * @property {{action: string, count: number, against: string[], lessons: Lesson[]}[]} sides
 * @property {number} changes
 * @property {boolean} missing_feature
 */

/** @typedef {{state: State, action: string | null, confidence: number, reason: Reason | null}} PolicyRow */

/**
 * @typedef {object} PolicyMap
 * @property {Value[]} x
 * @property {Value[]} y
 * @property {State} state
 * @property {{action: string | null, guess: string | null, confidence: number}[][]} cells
 * @property {{x: Value, y: Value, action: string}[]} lessons
 */

export {};
