// A decoded picture, and the camera through which the viewer's panes look at it.
/// <reference path="dom.js" />
'use strict';

/** @typedef {{x: number, y: number}} Point */
/** @typedef {{width: number, height: number}} Size */
/** @typedef {Point & Size} Rect */

/**
 * @typedef {object} PictureSource
 * @property {string} label
 * @property {string | Promise<string>} url A data:, blob: or same-origin address, so that the pixels can be read.
 * @property {string} [legend] What a false-colour picture's colours mean. The viewer prints no values of such a one.
 */

class Picture {
  /** @param {PictureSource} source */
  static async load(source) {
    const image = new Image();
    image.src = await source.url;
    await image.decode();
    // Values are shown as the file has them, whatever colour profile it names.
    return new Picture(source, await createImageBitmap(image, {colorSpaceConversion: 'none'}));
  }

  /**
   * @param {PictureSource} source
   * @param {ImageBitmap} bitmap
   */
  constructor(source, bitmap) {
    this.label = source.label;
    this.legend = source.legend ?? '';
    this.bitmap = bitmap;
    this.width = bitmap.width;
    this.height = bitmap.height;
    /** @type {Uint8ClampedArray | null} */
    this.bytes = null;
  }

  /**
   * Red, green and blue; null outside the picture, and where its colours are false.
   * @param {Point} pixel
   * @returns {number[] | null}
   */
  valuesAt({x, y}) {
    if (this.legend || x < 0 || y < 0 || x >= this.width || y >= this.height) return null;
    if (!this.bytes) {
      const canvas = element('canvas', {width: String(this.width), height: String(this.height)});
      const context = contextOf(canvas);
      context.drawImage(this.bitmap, 0, 0);
      this.bytes = context.getImageData(0, 0, this.width, this.height).data;
    }
    const start = (y * this.width + x) * 4;
    return [...this.bytes.subarray(start, start + 3)];
  }
}

/** @param {HTMLCanvasElement} canvas */
function contextOf(canvas) {
  const context = canvas.getContext('2d');
  if (!context) throw new Error('this browser cannot draw on a canvas');
  return context;
}

/** Maps a picture's pixels to a pane's. All panes share one, so that they move together. */
class Camera {
  static MOST_SCALE = 128;

  constructor() {
    this.frame = {width: 1, height: 1};
    this.pane = {width: 1, height: 1};
    this.centre = {x: 0, y: 0};
    this.scale = 1;
    this.fitted = true;
  }

  /**
   * @param {Size} frame
   * @param {Size} pane
   */
  resize(frame, pane) {
    this.frame = frame;
    this.pane = pane;
    if (this.fitted) this.fit();
  }

  fit() {
    this.centre = {x: this.frame.width / 2, y: this.frame.height / 2};
    this.scale = this.scaleToHold(this.frame);
    this.fitted = true;
  }

  /**
   * Shows a rectangle with some of its bound.
   * @param {Rect} rect
   */
  closeIn(rect) {
    const scale = this.scaleToHold({width: rect.width * 1.4 + 12, height: rect.height * 1.4 + 12});
    this.scale = Math.max(scale >= 1 ? Math.floor(scale) : scale, this.scaleToHold(this.frame));
    this.moveTo({x: rect.x + rect.width / 2, y: rect.y + rect.height / 2});
  }

  /**
   * @param {number} scale
   * @param {Point} anchor The point of the picture that stays where it is.
   */
  zoomTo(scale, anchor = this.centre) {
    const next = clamp(scale, Math.min(this.scaleToHold(this.frame), 1) / 2, Camera.MOST_SCALE);
    const ratio = this.scale / next;
    this.scale = next;
    this.moveTo({x: anchor.x + (this.centre.x - anchor.x) * ratio, y: anchor.y + (this.centre.y - anchor.y) * ratio});
  }

  /** @param {Point} centre */
  moveTo({x, y}) {
    this.centre = {x: clamp(x, 0, this.frame.width), y: clamp(y, 0, this.frame.height)};
    this.fitted = false;
  }

  /**
   * Moves only if the pixel is out of sight.
   * @param {Point} pixel
   */
  reveal(pixel) {
    const middle = {x: pixel.x + 0.5, y: pixel.y + 0.5};
    const {x, y} = this.toPane(middle);
    if (x < 0 || y < 0 || x > this.pane.width || y > this.pane.height) this.moveTo(middle);
  }

  /** @param {Size} size */
  scaleToHold(size) {
    return clamp(Math.min(this.pane.width / size.width, this.pane.height / size.height), 1e-3, Camera.MOST_SCALE);
  }

  /** @param {Point} point */
  toPane({x, y}) {
    return {
      x: (x - this.centre.x) * this.scale + this.pane.width / 2,
      y: (y - this.centre.y) * this.scale + this.pane.height / 2,
    };
  }

  /** @param {Point} point */
  toPicture({x, y}) {
    return {
      x: (x - this.pane.width / 2) / this.scale + this.centre.x,
      y: (y - this.pane.height / 2) / this.scale + this.centre.y,
    };
  }
}
