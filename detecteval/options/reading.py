"""The options that say how to read the truth and the predictions."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, TypedDict

from detecteval.options import values
from detecteval.options.frame import checked_frame
from detecteval.options.inputs import (
    BoxLayout,
    ColumnNames,
    FilePath,
    GroupsInput,
    HierarchyInput,
    MergingInput,
    NamesInput,
    SelectionInput,
    TableInput,
    TruthInput,
)
from detecteval.options.option import OneOf, Option


class EncodingOption(TypedDict, total=False):
    encoding: Annotated[
        str | None,
        Option(
            None,
            values.encoding_name,
            "The encoding of files that are not Unicode, such as cp949. Without it, a warning names the guess.",
            "NAME",
        ),
    ]


class NamesOption(TypedDict, total=False):
    names: Annotated[
        NamesInput | None,
        Option(None, values.as_given, "Names for class numbers: one a line, or a data.yaml.", "FILE", is_input=True),
    ]


class GroupsOption(TypedDict, total=False):
    groups: Annotated[
        GroupsInput | None,
        Option(
            None,
            values.as_given,
            "A table of each image and its group, such as a patient, a study or a video.",
            "FILE",
            is_input=True,
        ),
    ]


class MendingOptions(TypedDict, total=False):
    """What files and batches alike may need."""

    truth_box_format: Annotated[
        BoxLayout | None,
        Option(
            None,
            OneOf(),
            "What the four numbers of a true box are, with the names of `box_format`.",
            "NAME",
            recorded=True,
        ),
    ]
    pred_frame: Annotated[
        str | None,
        Option(
            None,
            checked_frame,
            "The copy of the image in whose pixels the predicted boxes are: letterbox:640, yolo:640, rect:640, "
            "resize:512x384, long-side:640, short-side:800 or scale:0.5.",
            "KIND:SIZE",
            recorded=True,
        ),
    ]
    class_positions: Annotated[
        bool,
        Option(
            False,
            values.yes_or_no,
            "Take the predictions' class numbers as positions, from 0, in the truth's list, as COCO's 80 are "
            "among its 91 ids.",
            recorded=True,
        ),
    ]
    merge_classes: Annotated[
        MergingInput | None,
        Option(
            None,
            values.as_given,
            "Merge classes on both sides before matching: all, supercategory, or a table of class and merged class.",
            "HOW",
            is_input=True,
        ),
    ]
    unscored: Annotated[
        bool,
        Option(
            False,
            values.yes_or_no,
            "The predictions have no scores, or theirs are not to be used. AP, AUC and FROC are then undefined.",
            recorded=True,
        ),
    ]


class BesideTruthOptions(TypedDict, total=False):
    """Files that say what is judged."""

    ignore: Annotated[
        TruthInput | None,
        Option(
            None,
            values.as_given,
            "Regions, in any format of the truth. A prediction that hits no object but one of these is neither right "
            "nor wrong.",
            "FILE",
            is_input=True,
        ),
    ]
    hierarchy: Annotated[
        HierarchyInput | None,
        Option(None, values.as_given, "For the protocol openimages: the tree of classes.", "FILE", is_input=True),
    ]
    image_labels: Annotated[
        TableInput | None,
        Option(
            None,
            values.as_given,
            "For the protocol openimages: the table of the classes that each image is verified to hold or to lack.",
            "FILE",
            is_input=True,
        ),
    ]


class ReadingOptions(MendingOptions, BesideTruthOptions, GroupsOption, NamesOption, EncodingOption, total=False):
    truth_format: Annotated[
        str | None,
        Option(None, OneOf("formats"), "The truth's format, where it should not be detected: {choices}.", "NAME"),
    ]
    pred_format: Annotated[
        str | None,
        Option(None, OneOf("formats"), "The predictions' format, with the names of `truth_format`.", "NAME"),
    ]
    truth_columns: Annotated[
        ColumnNames | None,
        Option(
            None,
            values.comma_separated,
            "The truth's columns in order, from: image class score xmin ymin xmax ymax x y w h cx cy difficult crowd, "
            "and _ for one to pass over. Append n to a coordinate for fractions of the image. Other shapes add: "
            "z zmin zmax cz d radius diameter angle angle_deg angle_rad, and corners for x1,y1 to x4,y4.",
            "A,B,...",
            recorded=True,
        ),
    ]
    pred_columns: Annotated[
        ColumnNames | None,
        Option(
            None,
            values.comma_separated,
            "The predictions' columns, as for `truth_columns`. YOLO's are class,cxn,cyn,wn,hn,score.",
            "A,B,...",
            recorded=True,
        ),
    ]
    box_format: Annotated[
        BoxLayout | None,
        Option(
            None,
            OneOf(),
            "What the four numbers of a predicted box are: {choices}. The n stands for fractions of the image.",
            "NAME",
            recorded=True,
        ),
    ]
    images: Annotated[
        FilePath | Iterable[str | int] | None,
        Option(
            None,
            values.path_or_list,
            "The folder of the image files, which lists the empty images and gives sizes; or a list of "
            "all the images, as a table or with one a line.",
            "DIR",
        ),
    ]
    split: Annotated[
        str | None,
        Option(
            None,
            values.text,
            "The split to evaluate, of a data set, a table or the table in `images`. For YOLO, the default is val.",
            "NAME",
            recorded=True,
        ),
    ]
    class_offset: Annotated[
        int,
        Option(0, values.signed_whole_number, "Add this to the predictions' class numbers.", "N", recorded=True),
    ]
    rename: Annotated[
        Mapping[Any, Any] | None,
        Option(
            None,
            values.renaming,
            "Give predicted classes the names of the truth's.",
            "OLD=NEW,...",
            flag="pairs",
            recorded=True,
        ),
    ]
    only_images: Annotated[
        SelectionInput | None,
        Option(
            None,
            values.as_given,
            "Evaluate only these images: names or ids, a .txt file or table of them, or a folder.",
            "LIST",
            is_input=True,
        ),
    ]
    only_classes: Annotated[
        SelectionInput | None,
        Option(
            None,
            values.as_given,
            "Evaluate only these classes: names, or a .txt file of them.",
            "LIST",
            is_input=True,
        ),
    ]
    skip_invalid: Annotated[
        bool,
        Option(False, values.yes_or_no, "Leave out broken rows and count them, instead of refusing.", recorded=True),
    ]
