"""Every warning and note, declared once. A name is stable for good; docs/warnings.md is checked against this list."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from detecteval.data.problems import CodedWarning
from detecteval.data.spelling import as_arguments

# What a warning is about. Where the predictions come in shards, this decides where it is looked for.
Scope = Literal[
    "truth",  # the truth and what goes with it, whatever the predictions are
    "rows",  # the rows of one file, so each shard has its own
    "whole",  # a set of predictions as a whole; it means nothing for one shard
    "fitted",  # found on a sample of the boxes, to which every shard adds
    "scores",  # all the scores of a set of predictions
    "result",  # the statistics
    "note",  # it holds for sound input too, so it stands under `notes`
]


class Code(NamedTuple):
    """One kind of warning. `seen` and `remedy` are its row in the manual."""

    name: str
    scope: Scope
    seen: str
    remedy: str = ""

    def saying(self, message: str, fix: Mapping[str, object] | None = None) -> CodedWarning:
        """`fix` holds the options that mend it. Give it only where that reading was tried and found clearly better."""
        return CodedWarning(self.name, message, as_arguments(fix or {}))


CODES: dict[str, Code] = {}


def scope_of(warning: CodedWarning) -> Scope:
    return CODES[warning.code].scope


def _declare(name: str, scope: Scope, seen: str, remedy: str = "") -> Code:
    CODES[name] = Code(name, scope, seen, remedy)
    return CODES[name]


# Classes
CLASS_OFFSET = _declare(
    "class-offset", "fitted", "Shifted by one, far more boxes would have their object's class", "`--class-offset`"
)
CLASS_POSITIONS = _declare(
    "class-positions",
    "fitted",
    "Likewise, if the numbers were positions in the truth's list, whose ids have gaps",
    "`--class-positions`",
)
CLASSES_MISMATCHED = _declare(
    "classes-mismatched", "fitted", "Boxes land on objects, but steadily on another class", "`--names`, `--rename`"
)
CLASS_ORDER_ASSUMED = _declare(
    "class-order-assumed", "whole", "Nothing names the class numbers, so they take the truth's order", "`--names`"
)
UNKNOWN_CLASSES = _declare(
    "unknown-classes",
    "rows",
    "Predictions of a class that the truth lacks were left out",
    "`--rename`, if it is a spelling",
)
CLASSES_UNPREDICTED = _declare(
    "classes-unpredicted", "fitted", "Classes with many objects have no prediction at any score", "`--only-classes`"
)
CLASS_NAMES_REPEATED = _declare(
    "class-names-repeated",
    "truth",
    "Two ids with objects share a name; they are evaluated apart",
    "Rename one in the file",
)
CLASS_NAMES_ALIKE = _declare(
    "class-names-alike",
    "truth",
    "True classes differ only by case, spacing or a final stop; they are evaluated apart",
    "Spell each one way",
)
MARKER_CLASS = _declare(
    "marker-class",
    "truth",
    'A class is `__ignore__` or `DontCare`, or all its boxes are a speck at the origin, as for "No finding"',
    "`--only-classes`",
)
ONLY_CROWDS = _declare(
    "only-crowds", "truth", "All objects of a class (five or more), or of the truth, are crowds", "Clear `iscrowd`"
)
LVIS_TRUTH = _declare(
    "lvis-truth",
    "truth",
    "LVIS truth under another protocol, which counts unchecked classes as false",
    "`--protocol lvis`",
)
NAMES_UNUSED = _declare(
    "names-unused",
    "rows",
    "`--names` cannot apply to ids, or to classes that have names",
    "`--class-offset`, `--rename`",
)
RENAME_UNUSED = _declare(
    "rename-unused", "rows", "`--rename` names a class that the predictions lack", "Check the spelling"
)
MERGE_UNUSED = _declare(
    "merge-unused",
    "truth",
    "`--merge-classes` lists classes that the truth lacks, and leaves others out",
    "Check the spelling",
)

# Images
IMAGES_ASSUMED_EMPTY = _declare(
    "images-assumed-empty",
    "truth",
    "The truth cannot list its images, and another input has more; or a list names images without files",
    "`--images`",
)
IMAGES_NOT_EVALUATED = _declare(
    "images-not-evaluated",
    "truth",
    "`--images` has files that the truth's own list lacks, or a folder of labels holds only some of its images",
    "List them in the truth; `--images`",
)
IMAGES_WITHOUT_PREDICTIONS = _declare(
    "images-without-predictions",
    "whole",
    "Over a third of the images with objects, or one long stretch, have none",
    "`--only-images`",
)
IMAGE_NAME_AND_ID_DISAGREE = _declare(
    "image-name-and-id-disagree",
    "whole",
    "`file_name` and `image_id` point to different images; the name won",
    "Drop the wrong one",
)
IMAGE_IDS_ARE_STEMS = _declare(
    "image-ids-are-stems", "fitted", "The ids seem to be the numbers in the file names", "Add `file_name`"
)
IMAGES_SHIFTED = _declare(
    "images-shifted",
    "fitted",
    "The boxes fit the next or the previous image far better",
    "Count both sides from one number",
)
IMAGES_TURNED = _declare(
    "images-turned",
    "fitted",
    "The boxes fit some or all images once those are turned or mirrored",
    "Apply the EXIF orientation",
)
IMAGES_UNLABELLED = _declare(
    "images-unlabelled",
    "fitted",
    "Images without objects have about as many confident predictions as the others",
    "Label them; `--only-images`",
)
LABELS_PADDED = _declare(
    "labels-padded",
    "truth",
    "Hugging Face's labels seem to be fractions of padded images",
    "Give the processor's whole output, with its `pixel_mask`",
)
IMAGE_ORDER_ASSUMED = _declare(
    "image-order-assumed",
    "whole",
    "A list of predictions names no images, and the truth lists its own out of order; its order was followed",
    "Add `image_id` or `file_name`",
)
IMAGE_NUMBERS_AMBIGUOUS = _declare(
    "image-numbers-ambiguous",
    "truth",
    "Numbers in `--groups`, `--slices` or `--only-images` fit file names and, differently, ids; the names won",
    "Add the suffix",
)
IMAGES_MERGED = _declare(
    "images-merged",
    "rows",
    "Rows of one image name differ in video, folder, patient or the like",
    "Name each image in full",
)
SEVERAL_READERS = _declare(
    "several-readers", "truth", "One image's true boxes come from several readers; each counts", "Merge them"
)
SPLITS_POOLED = _declare("splits-pooled", "truth", "Train, validation and test were evaluated together", "`--split`")
SPLITS_OVERLAP = _declare(
    "splits-overlap", "truth", "A patient, group or image of the evaluated split is in another too", "Keep each in one"
)
GROUP_NAMES_ALIKE = _declare(
    "group-names-alike",
    "truth",
    "Groups differ only by case, spacing or a final stop; they count separately",
    "Spell each one way",
)
SLICE_NAMES_ALIKE = _declare(
    "slice-names-alike", "truth", "Likewise, the values of a slice or of strata", "Spell each one way"
)
IMAGE_FILES_REPEATED = _declare(
    "image-files-repeated", "truth", "One file is listed under several ids, and counts once for each", "Keep one"
)
IMAGES_REPEATED = _declare(
    "images-repeated",
    "result",
    "An `Evaluator` got one `image_id` with different predictions; one set was used",
    "`reset` between epochs",
)
IMAGE_SIZES_DISAGREE = _declare(
    "image-sizes-disagree", "rows", "The two sides give different sizes", "Scale the boxes back"
)
IMAGE_SIZES_UNKNOWN = _declare(
    "image-sizes-unknown", "truth", "Fractions without sizes, so results by size are null", "`--images`"
)

# Boxes and scores
BOX_FORMAT = _declare(
    "box-format",
    "fitted",
    "Read another way, far more boxes would land on objects; the side at fault is named",
    "`--box-format`, `--truth-box-format`",
)
SCORE_COLUMN = _declare("score-column", "fitted", "Likewise, with the score in another column", "`--pred-columns`")
AXES_SWAPPED = _declare(
    "axes-swapped", "fitted", "Likewise, with x and y, or width and height, swapped", "`--box-format yxyx` and the like"
)
BOXES_RESIZED = _declare(
    "boxes-resized", "fitted", "Likewise, in the pixels of a letterboxed, resized or scaled copy", "`--pred-frame`"
)
FRACTIONS_AS_PIXELS = _declare(
    "fractions-as-pixels", "rows", "Pixel boxes all lie between 0 and 1", "`--box-format xywhn`, `--truth-box-format`"
)
PIXELS_AS_FRACTIONS = _declare(
    "pixels-as-fractions", "rows", "Fractions lie far above 1", "`--truth-columns`, `--pred-columns`"
)
BOXES_OUTSIDE_IMAGE = _declare(
    "boxes-outside-image",
    "rows",
    "Many boxes reach far outside, as corners given as sizes do",
    "`--box-format`; check sizes",
)
BOXES_DISPLACED = _declare(
    "boxes-displaced",
    "fitted",
    "Boxes lie at one offset from their objects; or they miss alike, and no known frame explains it",
    "Check resizing, padding and cropping",
)
NOTHING_OVERLAPS = _declare(
    "nothing-overlaps",
    "fitted",
    "Confident boxes land on objects hardly more than by chance; or under a quarter of other shapes do",
    "Check coordinates and ids",
)
PART_UNMATCHED = _declare(
    "part-unmatched",
    "fitted",
    "In one shard, orientation, class or stretch of images, boxes miss or have wrong classes; the rest are sound",
    "Check that part",
)
BOXES_IN_ONE_CORNER = _declare(
    "boxes-in-one-corner",
    "fitted",
    "All confident boxes keep to the left or the top, and many objects lie beyond",
    "Add the tiles' offsets",
)
PREDICTIONS_REPEATED = _declare(
    "predictions-repeated",
    "fitted",
    "Over a quarter of the confident boxes repeat another in place, class and score",
    "Run suppression",
)
PADDING_COUNTED = _declare(
    "padding-counted",
    "result",
    "An `Evaluator` got true boxes of four zeros, or with a negative label",
    "Pad with the label -1 and an empty box",
)
NEGATIVE_BOXES = _declare("negative-boxes", "rows", "Predicted boxes of negative size", "Check the corners' order")
TURNED_BOXES = _declare(
    "turned-boxes",
    "rows",
    "Boxes have an angle, but are scored upright",
    "`--iou-type obb`",
)
SOLID_BOXES = _declare("solid-boxes", "rows", "Boxes have a depth, but are scored in the plane", "`--iou-type box3d`")
REGIONS_UNUSED = _declare(
    "regions-unused", "truth", "No region of `--ignore` lies on an image of the truth", "Name the images alike"
)
OPEN_IMAGES_INCOMPLETE = _declare(
    "open-images-incomplete",
    "truth",
    "`--protocol openimages` lacks the hierarchy or the labels, or they lack the true classes",
    "`--hierarchy`, `--image-labels`",
)
IMAGES_NOT_JUDGED = _declare(
    "images-not-judged",
    "rows",
    "Under `--protocol openimages`, predictions are on images with neither a box nor a label",
    "Check the split",
)
AREAS_ZERO = _declare(
    "areas-zero", "truth", "Most true areas are at most 1, so those objects count as small", "Remove `area`"
)
ROWS_REPEATED = _declare("rows-repeated", "rows", "Over 5% of the rows are exact copies", "Remove them")
SCORES_ALL_EQUAL = _declare(
    "scores-all-equal",
    "scores",
    "The scores rank nothing; AP depends on the order of the rows",
    "Save real confidences; `--unscored`",
)
SCORES_CUT = _declare(
    "scores-cut",
    "scores",
    "No score is under 0.15 (with under ten scores, 0.5 or 0.7), which lowers AP",
    "Save down to 0.001",
)
SCORES_OUT_OF_RANGE = _declare(
    "scores-out-of-range", "scores", "Scores are not within 0 to 1", "`--pred-columns`, `--threshold`"
)
CAP_DISCARDS_HITS = _declare(
    "cap-discards-hits", "result", "A prediction beyond the cap would find a missed object", "`--max-dets`"
)
CAP_DISCARDS_CALLS = _declare(
    "cap-discards-calls", "result", "Predictions beyond the cap may pass the threshold, uncounted", "`--max-dets`"
)
NO_PREDICTIONS = _declare("no-predictions", "whole", "The predictions are empty", "Check the detector's run")
TRUTH_HAS_SCORES = _declare(
    "truth-has-scores", "truth", "True objects in text or a table carry scores", "Give the truth first"
)
NO_OBJECTS = _declare("no-objects", "truth", "The truth is empty", "Check the file")

# Files and tables
ENCODING_GUESSED = _declare("encoding-guessed", "rows", "A file is not Unicode; the guess is named", "`--encoding`")
ROWS_SKIPPED = _declare(
    "rows-skipped", "rows", "`--skip-invalid` left rows out, or the last row is one of totals", "Mend them"
)
CASES_REPEATED = _declare(
    "cases-repeated", "rows", "A patient or id recurs in `classify`, so the intervals are too narrow", "`--group`"
)
ROWS_MISSING = _declare(
    "rows-missing",
    "rows",
    "Rows without a label, a score or, under `--split`, a split were left out",
    "Fill them in, or report it",
)
SHAPES_SKIPPED = _declare("shapes-skipped", "rows", "Points, lines and the like are not objects", "Convert them")
COLUMNS_AMBIGUOUS = _declare(
    "columns-ambiguous",
    "rows",
    "Two columns could be the class, the score or the group, and differ; the one used is named",
    "Drop the other",
)
COLUMNS_UNUSED = _declare(
    "columns-unused", "rows", "Columns look like scores of classes that no row has", "Include such rows"
)
DATA_UNUSED = _declare(
    "data-unused",
    "rows",
    "A column, key or file that could bear on the score was not used, such as a weight or a tile's offset",
    "Apply it first",
)
ROWS_QUOTED = _declare(
    "rows-quoted",
    "rows",
    "A quoted cell spans lines that look like rows, or a ditto mark stands for a name",
    "Remove the stray quotes",
)
IDS_ROUNDED = _declare(
    "ids-rounded",
    "rows",
    "Long ids were rounded by a spreadsheet, as in 1.23457E+11, so that several merge",
    "Save them as text",
)
ANNOTATION_ID_ZERO = _declare(
    "annotation-id-zero",
    "result",
    "In `detecteval.compat`: an annotation with id 0 is matched, which pycocotools overlooks",
    "Number the annotations from 1",
)

# Statistics
ONE_LABEL = _declare("one-label", "result", "There are only positives or only negatives", "Add the other kind")
POSITIVE_ABSENT = _declare(
    "positive-absent", "result", "`--positive` is not the one label present", "Check the spelling"
)
AUC_BELOW_CHANCE = _declare(
    "auc-below-chance",
    "result",
    "An AUC is under 0.5 by more than chance, on at least five positives and five negatives",
    "Check labels and direction",
)
SCORE_COLUMNS_EXCHANGED = _declare(
    "score-columns-exchanged",
    "result",
    "In `classify`, columns fit other classes far better than those that they are named for",
    "Mend the header; for an array, `classes`",
)
SCORE_OF_CALLED_CLASS = _declare(
    "score-of-called-class",
    "result",
    "The score seems to be the confidence in whichever class was called",
    "Give the positive class's score",
)
THRESHOLD_CHOSEN_HERE = _declare(
    "threshold-chosen-here",
    "result",
    "`--at`, or the result in `--thresholds-from`, chose on the data that it is judged on",
    "`--thresholds-from`",
)
TARGET_UNREACHABLE = _declare(
    "target-unreachable", "result", "No threshold reaches the aim; the best value is given", "Keep low scores"
)
THRESHOLD_MISSING = _declare(
    "threshold-missing", "result", "`--thresholds-from` has none for a class", "Choose on data that has it"
)
SLICE_WORSE = _declare(
    "slice-worse",
    "result",
    "In `compare`, a model passes the gates but is worse in a slice",
    "`--require` on the slice",
)
THRESHOLD_MOVED = _declare(
    "threshold-moved",
    "result",
    "In `compare`, pooled recall or precision moved by 0.05, or a class's recall fell by 0.2, unseen by the metric",
    "Choose the threshold anew; `--metric f1`",
)
FEW_IMAGES = _declare(
    "few-images", "result", "Under 20 images or groups hold objects, so `compare` can show little", "Add images"
)
AP_BIASED = _declare(
    "ap-biased", "result", "Classes are so rare that mAP is too high, and its interval may miss", "Add rare objects"
)
DIFFERENCE_BIASED = _declare(
    "difference-biased",
    "result",
    "Likewise, a difference may be biased by more than chance moves it",
    "Add rare objects",
)
RARE_POSITIVES = _declare(
    "rare-positives",
    "result",
    "Under 10% are positive, so ROC can flatter. Except in two-class `classify`, it is a note",
    "Read PR too",
)

# Notes
CLASSES_UNTESTED = _declare("classes-untested", "note", "Classes in too few images or groups got no verdict")
RARE_CLASSES = _declare(
    "rare-classes", "note", "Classes in under 5 images or groups say little, and widen the interval of mAP"
)
OBJECT_UNIT = _declare("object-unit", "note", "False alarms on background do not enter the one-vs-rest statistics")
NOTHING_EXCLUDED = _declare(
    "nothing-excluded", "note", "`luna16` got no excluded findings, so CPM is not the official one"
)
BOXES_CLIPPED = _declare(
    "boxes-clipped",
    "note",
    "The predictions seem clipped to their images, so Ultralytics' `val` may have printed another mAP; see `attach`",
)
DEFAULT_THRESHOLD = _declare("default-threshold", "note", "Scores are not within 0 to 1, and no threshold was given")
SCORES_ARE_DECISIONS = _declare(
    "scores-are-decisions", "note", "A score has only two values, so its ROC curve has one point"
)
FEW_NEGATIVES = _declare(
    "few-negatives",
    "note",
    "Nine in ten images hold the class and under ten lack it, so its AUC says little; see `--unit object`",
)
THRESHOLD_FINDS_NOTHING = _declare(
    "threshold-finds-nothing", "note", "At the threshold that `--at` chose, no object of a class is found"
)
ODD_LABELS = _declare("odd-labels", "note", "In `check`: true boxes without area, or drawn twice")
