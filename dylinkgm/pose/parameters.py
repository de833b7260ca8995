"""The pose matcher's parameters, step by step. A similarity is the cosine between two labels."""

from dataclasses import dataclass

from common.parameters import Parameters, option

THRESHOLD = 0.67  # the score from which an object is named: odds of two to one


@dataclass(frozen=True)
class Linking(Parameters):
    """The first round of links."""

    units_visited: int = option(3, "Units of the map whose nodes an input node is compared with.", 1, 6)
    links: int = option(8, "Most links of one input node.", 1, 15)
    least_similarity: float = option(0.5, "Similarity that a link must exceed.", 0, 1)
    colour_weight: int = option(
        20, "Distance for a squared difference in chroma; low, as the cast is unknown.", 0, 1000
    )
    most_filed: int = option(4_500_000, "Nodes in the index; a larger gallery files only coarser levels.", 1, 10**9)
    copies: int = option(2, "Most nodes of one object that a unit files for the same feature.", 1, 100_000)
    copy_from: float = option(0.85, "Similarity from which nodes of two views are the same feature.", 0, 1)


@dataclass(frozen=True)
class Binding(Parameters):
    """Rail capture among the links that agree on a pose."""

    weakest_link: float = option(0.45, "Share of its node's highest ceiling below which a link takes no part.", 0, 1)
    bindings: int = option(32, "Poses that are bound in any input.", 1, 10_000)
    leaders_per_binding: int = option(40, "Leading nodes for which one more pose is bound.", 1, 1_000_000)
    slack: float = option(7.0, "Pixels of its level by which one link's pose may miss a link beside it.", 0, 1000)
    spread: float = option(0.1, "Added to the squared slack for every square pixel between two links.", 0, 100)
    least_cosine: float = option(0.848, "Cosine of the most that agreeing links' turns differ: 32°.", 0.71, 1)
    peak: float = option(0.2, "Rail capture's step halfway between the rails (P); 0 switches it off.", 0, 1)
    rise: float = option(2.0, "Factor of that step for a link with support (d1 of Eq. 4.26).", 0, 1000)
    fall: float = option(1.0, "Factor of that step for a link without (d2).", 0, 1000)
    link_trust: float = option(200.0, "The links' own turn and scale weigh as points of this variance.", 0, 1e9)


@dataclass(frozen=True)
class Verification(Parameters):
    """The second round of links, and the pose that is fitted to them."""

    turn_slack: int = option(24, "256ths of a turn by which a partner's direction may be off: 34°.", 0, 127)
    least_similarity: float = option(0.41, "Similarity that a partner must exceed.", 0, 0.99)
    allowance: float = option(0.04, "Evidence is a link's similarity above its node's reference, plus this.", 0, 1)
    colour_weight: float = option(0.001, "Similarity lost for a squared difference in chroma.", 0, 1)
    other_colour: float = option(20.0, "The difference in chroma at which a cell counts as half found.", 0.1, 1e6)
    outline_worth: float = option(0.3, "Worth of a cell on the outline, which many objects share.", 0, 1)
    most_hidden: float = option(0.5, "Share of a view that is excused because other finds cover it.", 0, 1)
    few_cells: float = option(20.0, "Added to a view's cells, so that a few lucky links are no match.", 1, 10_000)
    fewest_links: int = option(5, "Links without which a pose is not fitted again.", 4, 1_000_000)
    inertia: float = option(
        0.005, "Cost of changing the pose, in perfect links that miss by the view's size.", 1e-6, 1e9
    )
    shear_cost: float = option(0.03, "Cost of shear and stretch, likewise.", 0, 1e9)
    perspective_cost: float = option(0.01, "Cost of perspective, likewise.", 0, 1e9)
    refits: int = option(2, "Times that a finalist's pose is fitted again before it is read.", 0, 100)


@dataclass(frozen=True)
class Colouring(Parameters):
    """The comparison of colours at a pose."""

    inside: int = option(95, "Percent of a swatch's point that must be object.", 1, 100)
    lit: float = option(0.12, "The sum of the channels below which a point shows no colour.", 0, 3)
    cast_share: float = option(0.8, "Share of a common shift that is put down to the light.", 0, 1)
    saturation_trust: float = option(300.0, "Variance in chroma that weighs as much as unchanged saturation.", 1, 1e9)
    palest: float = option(0.6, "Least saturation against the view's.", 0.01, 1)
    richest: float = option(1.6, "Greatest saturation against the view's.", 1, 100)
    rounds: int = option(4, "Rounds of the fit; 1 takes no point to be hidden.", 1, 100)
    outlier: float = option(5.0, "The difference in chroma from which a point is taken to be hidden.", 0.1, 1000)
    vivid: float = option(30.0, "Chroma of a view's point at which a squared difference counts half.", 1, 1e9)
    flat: float = option(0.3, "A variance in chroma that is no pattern.", 0.001, 1000)
    grey_correlation: float = option(0.7, "The correlation that a grey view or input is granted.", -1, 1)
    grey_agreement: float = option(0.6, "The share of agreeing points that a grey one is granted.", 0.01, 1)


@dataclass(frozen=True)
class Shortlist(Parameters):
    """Which bindings get a quick second round, and which of those a full one."""

    hopeless: float = option(0.2, "A binding with less than this share of the best weight is dropped.", 0, 1)
    fewest: int = option(12, "Bindings that get a quick round, however hopeless they are.", 1, 10_000)
    finalists: int = option(8, "Most bindings that get a full round, apart from close ones.", 1, 10_000)
    views: int = option(3, "Most finalists that show one object.", 1, 10_000)
    beaten: float = option(5.0, "Activity by which a finalist may trail after the quick round.", 0, 1000)
    close: float = option(1.5, "A binding that trails by less is always a finalist.", 0, 1000)


@dataclass(frozen=True)
class Weighing(Parameters):
    """A view's activity is the sum of its cues times these weights. Each text names the cue."""

    evidence: float = option(3.1, "The logarithm of the evidence.", -100, 100)
    cells: float = option(-0.8, "The logarithm of the view's cells.", -100, 100)
    bound: float = option(1.5, "The logarithm of the bound weight.", -100, 100)
    evenness: float = option(4.0, "How evenly the links cover the view.", -100, 100)
    colour_pattern: float = option(9.8, "The correlation of the colours.", -100, 100)
    colour_agreement: float = option(1.2, "The logarithm of the share of colours that agree.", -100, 100)


@dataclass(frozen=True)
class Twins(Parameters):
    """Telling objects of one design apart, where their pictures differ."""

    reach: float = option(5.0, "Activity by which a twin may trail the leader.", 0, 1000)
    least_coverage: float = option(0.15, "Coverage that the leader needs for its twins to be sought.", 0, 2)
    least_likeness: float = option(0.4, "Correlation of its edges with the input's that it needs too.", -1, 2)
    twin_from: float = option(0.7, "Correlation of two views' edges from which they are twins.", -1, 2)
    cousin_from: float = option(0.45, "The same, if the input is clearly one view and not the other.", -1, 2)
    exact_from: float = option(0.7, "Correlation of the leader with the input from which any rival is a cousin.", -1, 2)
    cousin_activity: float = option(24.0, "Activity that such a leader needs; smooth things are alike.", -100, 100)
    same_shape: float = option(0.05, "Difference in proportions up to which a view is tried at a twin's pose.", 0, 10)
    most_tried: int = option(256, "Most views that are tried at a twin's pose.", 0, 10**6)
    clearly: float = option(0.2, "The preference, from 0 to 1, that is clear.", 0, 1)
    vivid: float = option(100.0, "Chroma that is halved, because cameras differ most in vivid colours.", 1, 1e9)
    agreeing: float = option(0.5, "Share of two twins, the most alike, by which the light is judged.", 0.01, 1)
    chroma_unit: float = option(15.0, "The difference in chroma that counts as much as an edge.", 0.1, 1e6)
    differing_from: float = option(0.5, "Mean squared difference from which two views differ at a place.", 0, 100)
    least_area: float = option(10.0, "Pixels of difference that count as half a proof.", 0, 1e6)
    proof: float = option(12.0, "Activity gained where the input is exactly one twin and not the other.", 0, 1000)


@dataclass(frozen=True)
class Naming(Parameters):
    """The score's log odds are the sum of the winner's signs times these weights. Each text names the sign."""

    bias: float = option(-6.6, "Added to the sum.", -100, 100)
    lead: float = option(2.8, "The logarithm of the lead in activity over the next object.", -100, 100)
    coverage: float = option(10.0, "The coverage.", -100, 100)
    colours: float = option(0.8, "The logarithm of the share of colours that agree; 0 without colour.", -100, 100)
    slant: float = option(3.0, "The slant. This makes up for the coverage that a slanted view loses.", -100, 100)
    guessed: float = option(2.3, "1 if the view's outline is a guess, which costs coverage too.", -100, 100)
    views: float = option(-0.8, "The logarithm of the object's views: each is a chance for a stranger.", -100, 100)
    chance: float = option(7.0, "Activity that the next object has at least.", -100, 100)
    grey_chance: float = option(13.0, "The same where there is no colour to speak against it.", -100, 100)
    elsewhere: float = option(21.0, "Activity that it has at most, if it lies elsewhere in the image.", -100, 100)
    contender: float = option(0.4, "Confidence from which a more prominent find is preferred.", 0, 2)
    strong: float = option(21.0, "Activity that such a find has at least.", -100, 100)

    def floor(self, has_colour: bool) -> float:
        """The activity that a view reaches by chance."""
        return self.chance if has_colour else self.grey_chance


@dataclass(frozen=True)
class Scenes(Parameters):
    """Finding every object."""

    promise: float = option(2.0, "Activity above chance that a spot needs after the quick round.", -100, 100)
    unchanged: float = option(0.25, "Change in activity below which a spot is not judged again.", 0, 1000)
    faintest: float = option(0.1, "Confidence below which a further find is not reported.", 0, 1)
    faint: float = option(0.4, "Confidence below which a find claims no place.", 0, 1)
    overlap: float = option(0.4, "Share that two finds have in common if they are one object.", 0, 1)
    explained: float = option(0.3, "Share of a find's usual support from which it explains a part of its area.", 0, 1)


@dataclass(frozen=True)
class Looks(Parameters):
    """Searching coarse first. A size is the side of a square with the same area, in the pixels that are searched."""

    first: int = option(250, "Greatest size of the first look.", 32, 4096)
    standing_out: float = option(5.0, "Activity above chance from which its find spares the wide look.", -100, 1000)
    wide: int = option(566, "Size of the wide look, unless the photograph is smaller or much larger.", 32, 4096)
    wide_zoom: float = option(0.8, "Least share of a large photograph's resolution that the wide look has.", 0, 1)
    widest: int = option(880, "Greatest size of the wide look.", 32, 4096)
    sure: float = option(0.8, "Score from which a find needs no closer look.", 0, 2)
    doubtful: float = option(0.3, "Confidence below which a find is doubtful.", 0, 2)
    large_gain: float = option(1.8, "Factor by which a doubtful find's closer look must be larger.", 1, 100)
    closer: int = option(260, "Greatest size of a closer look.", 32, 4096)
    smallest: int = option(100, "Size to which a smaller find is enlarged for a closer look.", 1, 4096)
    margin: float = option(0.08, "Margin of a closer look, as a share of the find's size.", 0, 10)
    gain: float = option(1.2, "Factor by which a further look must be larger than the last.", 1, 100)


@dataclass(frozen=True)
class Stability(Parameters):
    """Finding what recurs across photographs (6.2.1)."""

    siblings: int = option(6, "Most photographs that are compared with each other.", 1, 100)
    side: int = option(220, "Size at which they are compared.", 64, 1024)
    poses: int = option(3, "Poses that are tried for each pair.", 1, 100)
    weaker_pose: float = option(0.4, "Share of the best one's bound weight that a further one needs.", 0, 1)
    least_bound: float = option(1.2, "Bound weight that any pose needs.", 0, 1000)
    same_pose: float = option(4.0, "Pixels within which two poses put a view's corners if they are one.", 0, 1000)
    least_similarity: float = option(0.56, "From which a link shows that a cell recurs.", 0, 1)
    full_lead: float = option(0.15, "The lead over that, and over the node's reference, that counts in full.", 0.01, 1)
    blur: float = option(0.04, "Share of the picture's side over which cells are averaged.", 0.001, 1)
    by_chance: float = option(0.15, "The average that unrelated pictures reach.", 0, 1)
    surely: float = option(0.4, "The average from which a place surely recurs.", 0, 2)
    least_area: float = option(0.013, "Share of the picture that must recur.", 0, 1)
    most_at_frame: float = option(0.15, "If more of what recurs lies at the frame, it is the surroundings.", 0, 1)
    same_place: float = option(0.6, "Share of their colours from which two objects' photographs are compared.", 0, 2)
    other_colour: float = option(0.1, "The difference in colour, from 0 to 1, at which a place has changed.", 0.001, 2)
    least_place: float = option(0.4, "Share of the picture that is unchanged if the place is the same.", 0, 1)


@dataclass(frozen=True)
class Rules:
    """All that the matcher goes by."""

    linking: Linking = Linking()
    binding: Binding = Binding()
    verification: Verification = Verification()
    colouring: Colouring = Colouring()
    shortlist: Shortlist = Shortlist()
    weighing: Weighing = Weighing()
    twins: Twins = Twins()
    naming: Naming = Naming()
    scenes: Scenes = Scenes()
