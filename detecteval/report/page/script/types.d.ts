// The data that Python packs (see page/data.py), and what the modules pass to each other.

type Numbers = Int8Array | Int32Array | Float32Array | Float64Array;

interface Uint8ArrayConstructor {
  fromBase64?: (text: string) => Uint8Array<ArrayBuffer>;
}

interface Series {
  name: string;
  style: "line" | "area" | "guide" | "dots";
  x: ArrayLike<number>;
  y: ArrayLike<number>;
}

interface Chart {
  title: string;
  counts: "boxes" | "units";
  x: string;
  y: string;
  series: Series[];
  marker?: [string, string];
  rates?: [number, number];
  /** For a chart whose x is the threshold. */
  stops?: Numbers;
}

interface Dial {
  columns: Record<string, Numbers>;
  chosen: number | null;
  /** With fewer digits, and the same counts. */
  chosenAsShown: number | null;
}

/** A dial's columns at one stop. */
type Reading = Record<string, number>;

interface ClassPart {
  /** As it is shown, and as it stands in addresses. */
  name: string;
  /** As the inputs have it. */
  exactName: string;
  isListed: boolean;
  storedThreshold: number | null;
  sentence: string;
  /** HTML that Python has escaped. */
  why: string;
  tables: string;
  charts: Chart[];
  dial: Dial | null;
}

interface Coded {
  attribute: string;
  values: string[];
  code: Numbers;
}

/** Objects, predictions or regions. Those of image i are the rows from starts[i] up to starts[i + 1]. */
interface Drawn {
  starts: Numbers;
  /** Without it or corners, the shapes were not kept. */
  box?: Numbers;
  /** As in `Sketch` in geometry/base.py. */
  corners?: Numbers;
  cornerCount?: number;
  reach?: Numbers;
  depth?: Numbers;
  outlines?: { starts: Numbers; lines: Numbers };
}

interface Side extends Drawn {
  label: Numbers;
}

interface TrueObjects extends Side {
  counted: Numbers;
  isGroup: Numbers | null;
  kind: Numbers;
  strata: Coded[];
}

interface Model extends Side {
  name: string;
  /** In a comparison, the images in which it differs from the baseline. It has no rows in the others. */
  covers: Numbers | null;
  score: Numbers;
  /** How many of its class's stops the score reaches. */
  level: Numbers;
  verdict: Numbers;
  kind: Numbers;
  target: Numbers;
  /** To its target: an overlap in hundredths, or a distance as `Closeness.shown` gives it. */
  closeness: Numbers;
  unitState: Numbers;
}

interface Scene {
  images: { name: string[]; size: Numbers; cluster: Numbers; slices: Coded[]; link: (string | null)[] };
  objects: TrueObjects;
  models: Model[];
  /** Only the first `images` have theirs. */
  regions: (Drawn & { images: number }) | null;
  /** Otherwise, boxes are fractions of their image where its size is unknown. */
  inPixels: boolean;
  confusable: { row: Numbers; object: Numbers };
  floor: number | null;
  outlined: number | null;
  isWhole: boolean;
  isComparison: boolean;
}

interface Suspects {
  /** As in label-suspects.csv. */
  header: string;
  lines: string[];
  id: string[];
  image: Numbers;
  label: Numbers;
  object: Numbers;
  row: Numbers;
  kind: string[];
  reason: string[];
  suspicion: Numbers;
  total: number;
}

interface Data {
  key: string;
  unit: string | null;
  noun: string;
  /** For a prediction's shape, and for how close it is to an object. */
  words: { singular: string; plural: string; closeness: string; inRadii: boolean; tooLoose: string };
  isScored: boolean;
  /** How many images and groups were evaluated. */
  places: Record<string, number>;
  classes: ClassPart[];
  weakestFirst: Numbers;
  /** The only class, where the overview shows all there is of it. */
  sole: number | null;
  pooled: Dial | null;
  charts: Chart[];
  unitStatistics: [string, string][];
  causes: [string, string][];
  scene: Scene | null;
  suspects: Suspects | null;
}

type Filters = Record<string, string | undefined>;

interface Route {
  view: string;
  filters: Filters;
}

/** `update` follows the thresholds without replacing the slider that is being dragged. */
interface Panel {
  element: HTMLElement;
  update?: () => void;
}

interface View extends Panel {
  title: string;
}

/** One model's outcomes at the present thresholds. */
interface Judged {
  model: Model;
  called: Uint8Array;
  /** Per object: the row that hits it at any score, or -1. */
  finder: Int32Array;
  /** Per object: the false alarm of another class that lies on it, or -1. And the reverse, per row. */
  mistakenBy: Int32Array;
  mistakenFor: Int32Array;
}

/** One picture of an image, with the objects and predictions that a filter picks. */
interface Pane {
  judged: Judged;
  objects: Uint8Array;
  rows: Uint8Array;
}

interface Picked {
  panes: Pane[];
  /** Those with something picked, the fullest first. */
  images: number[];
  perImage: Int32Array;
  summary: string;
}

interface Spot {
  x: number;
  y: number;
}

interface Frame extends Spot {
  width: number;
  height: number;
}

interface Mark {
  side: Drawn;
  index: number;
  look: "found" | "missed" | "ignored" | "hit" | "false" | "uncalled";
  role: "object" | "prediction" | "region";
  isPicked: boolean;
}
