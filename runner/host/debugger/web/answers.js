// The types of the server's answers, for tsc alone. docs/frame-server-api.md says what they mean.
/// <reference path="../../report/web/viewer.js" />

/**
 * @typedef {object} Frame
 * @property {string} trace
 * @property {string} backend
 * @property {string} lane
 * @property {{renderer: string, vendor: string, version: string, api: string}} driver
 * @property {number} frame
 * @property {number} frames
 * @property {number} first_call
 * @property {number} last_call
 * @property {number | null} target_render
 * @property {number} revision
 * @property {{call: number, kind: string, message: string} | null} crash
 * @property {boolean} fast_forwarded
 * @property {"running" | "equal" | "differs" | "failed" | null} full_replay_check
 * @property {string} full_replay_note
 * @property {"in place" | "fresh"} reruns
 * @property {string} rerun_note
 * @property {{kind: string, call: number | null, function: string, text: string, count: number}[]} messages
 * @property {{name: string, call: number | null, targets: (number | null)[], has_golden: boolean,
 *   gate: {crop: Rect, ignore: Rect[]}} | null} case
 */

/**
 * @typedef {object} Render
 * @property {number} index
 * @property {number} call
 * @property {string} function
 * @property {"draw" | "clear" | "blit" | "dispatch" | "call"} kind
 * @property {boolean} crashes
 * @property {string} summary
 * @property {string[]} groups
 * @property {number} framebuffer
 * @property {number} program
 * @property {number} target
 * @property {string | null} visible
 * @property {Attachment[]} attachments
 */

/** @typedef {Size & {name: string, format: string, samples: number}} Attachment */
/** @typedef {{call: number, function: string, arguments: {name: string, value: string}[], result?: string}} Call */
/** @typedef {Call & {depth: number, draw: number | null}} ListedCall */
/** @typedef {{call: number, summary: string}} ListedDraw */
/** @typedef {{ssim: number | null, passed: boolean, message: string, regions: Rect[]}} Verdict */
/** @typedef {{index: number, call: number, function: string, before: number[], after: number[]}} PixelChange */
/**
 * @typedef {object} Shader
 * @property {string} stage
 * @property {number} program
 * @property {string} source
 * @property {string} original
 * @property {boolean} edited
 * @property {boolean} editable
 */
/** @typedef {boolean | string | number | (boolean | number)[]} StateValue */

/**
 * @typedef {object} BoundTexture
 * @property {number} unit
 * @property {string} target
 * @property {number} texture
 * @property {string} min_filter
 * @property {string} mag_filter
 * @property {string} wrap_s
 * @property {string} wrap_t
 * @property {(Size & {level: number, depth: number, format: string})[]} levels
 */

/**
 * @typedef {object} VertexInput
 * @property {string} name
 * @property {number | null} location
 * @property {boolean} enabled
 * @property {number} size
 * @property {string} type
 * @property {boolean} normalized
 * @property {number} stride
 * @property {number} buffer
 * @property {number} offset
 * @property {number} divisor
 */

/**
 * @typedef {object} RenderState
 * @property {{program: number, name: string, type: string, value: number[]}[]} uniforms
 * @property {{name: string, binding: number, buffer: number, offset: number, size: number}[]} blocks
 * @property {BoundTexture[]} textures
 * @property {VertexInput[]} inputs
 * @property {Record<string, {value: StateValue, choices?: string[]}>} pipeline
 * @property {Record<string, Record<string, StateValue>>} fixed_function
 * @property {ListedDraw[]} list_draws
 */

/**
 * @typedef {object} Metric
 * @property {string} name
 * @property {string} title
 * @property {string} unit
 * @property {string} method
 * @property {boolean} fallback
 * @property {(number | null)[]} values
 * @property {(number | null)[][]} [runs]
 * @property {(number | null)[]} [values_without_experiments]
 * @property {(number | null)[][]} [runs_without_experiments]
 */

/**
 * @typedef {object} NewExperiment An experiment as it is asked for.
 * @property {"disable" | "flat" | "uniform" | "state" | "shader"} kind
 * @property {number[]} renders
 * @property {string} [name]
 * @property {StateValue} [value]
 * @property {string} [stage]
 * @property {string} [source]
 */

/** @typedef {NewExperiment & {id: number, program?: number}} Experiment */
