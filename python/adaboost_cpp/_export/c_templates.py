"""The fixed parts of an exported C file. Each $word is filled in by `c_source`."""

# The words that differ by precision. ln 2 has two parts, and multiples of the first are exact.
FLOAT64 = {
    "real": "double",
    "f": "",
    "rom": "",
    "ln2_high": "0x1.62e42feep-1",
    "ln2_low": "0x1.a39ef35793c76p-33",
    "exp_terms": "13",
    "setup": """\
#if DBL_MANT_DIG < 53
#error "This model needs 64-bit doubles. For this target, export it with precision='float32'."
#endif
/* No macro tells of -fsingle-precision-constant, which would round every threshold. */
typedef char ${name}_compile_without_single_precision_constants[
    sizeof 0.1 == sizeof(double) ? 1 : -1];""",
}
FLOAT32 = {
    "real": "float",
    "f": "f",
    "rom": "${NAME}_ROM ",
    "ln2_high": "0x1.62ep-1f",
    "ln2_low": "0x1.0bfbe8p-15f",
    "exp_terms": "7",
    "setup": """\
#if FLT_RADIX != 2 || FLT_MANT_DIG != 24 || FLT_MAX_EXP != 128
#error "This model needs the 32-bit floats of IEEE 754."
#endif
/* An AVR copies other constants into its few bytes of RAM. */
#if defined(__FLASH) && !defined(__STRICT_ANSI__) && !defined(__cplusplus)
#define ${NAME}_ROM __flash
#else
#define ${NAME}_ROM
#endif""",
}

OPENING = """\
/* A model exported by adaboost_cpp ($algorithm, $n_trees trees). C99; needs no library or heap,
 * and any number of threads may use it. For the declarations alone, define
 * ${NAME}_DECLARATIONS_ONLY and include this file.
 *
 * x is one row of ${NAME}_N_FEATURES values, in the order of training. NAN is missing. A time is
 * in microseconds since 1970, in UTC if it has a zone. A category that is a number stands for
 * itself. */
#ifndef ${NAME}_DECLARED
#define ${NAME}_DECLARED
#include <stddef.h>
#ifdef __cplusplus
extern "C" {
#endif

#define ${NAME}_N_FEATURES $n_features
$declarations
#ifdef __cplusplus
}
#endif
#endif

#ifndef ${NAME}_DECLARATIONS_ONLY
#include <float.h>
#include <math.h> /* for its constants alone */
#include <stdint.h>

$setup
#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
#error "Compile this model without -ffast-math, which would misread missing values."
#endif
#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || \\
    defined(_M_FP_FAST)
#error "Compile this model without -funsafe-math-optimizations or /fp:fast, which change sums."
#endif
#if defined(__clang__) && __clang_major__ >= 12
/* Clang has no macros for the parts of -ffast-math, such as -fno-honor-nans, but can undo them. */
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wignored-pragmas"
#pragma float_control(precise, on, push)
#pragma clang diagnostic pop
#endif

typedef $index ${name}_index;
"""

DECLARE_NAMES = "extern const char *const ${name}_feature_names[${NAME}_N_FEATURES];\n"

DECLARE_CATEGORY = """
/* What x[feature] must hold for a category that is text: `size` bytes of UTF-8. */
$real ${name}_category(size_t feature, const char *text, size_t size);
"""

DECLARE_REGRESSOR = """
$real ${name}_predict(const $real *x);
"""

DECLARE_CLASSIFIER = """\
#define ${NAME}_N_CLASSES $n_classes
#define ${NAME}_N_SCORES $n_scores

typedef $label ${name}_label;
extern const ${name}_label ${name}_labels[${NAME}_N_CLASSES];

${name}_label ${name}_predict(const $real *x);
/* The position of that label in ${name}_labels. */
int ${name}_class_index(const $real *x);
/* Writes ${NAME}_N_CLASSES values. */
void ${name}_predict_proba(const $real *x, $real *probabilities);
/* Writes ${NAME}_N_SCORES values. With two classes there is one: the lead of the second. */
void ${name}_raw_score(const $real *x, $real *scores);
"""

CATEGORY = """
$real ${name}_category(size_t feature, const char *text, size_t size) {
  size_t low = 0, high = sizeof ${name}_texts / sizeof ${name}_texts[0];
  while (low < high) {
    const size_t middle = low + (high - low) / 2;
    const ${name}_text *known = &${name}_texts[middle];
    int order = (feature > known->feature) - (feature < known->feature);
    if (!order) order = (size > known->size) - (size < known->size);
    for (size_t k = 0; !order && k < size; ++k)
      order = (unsigned char)text[k] - (unsigned char)known->text[k];
    if (!order) return ($real)known->code;
    if (order < 0) high = middle;
    else low = middle + 1;
  }
  return -1; /* unseen, which is as good as missing */
}
"""

TEXT_TYPE = """
/* Sorted by feature, size and text. */
typedef struct { size_t feature, size; const char *text; ${name}_index code; } ${name}_text;
"""

SPLIT_TYPE = """
/* A link is the number of a split, or -1 minus the number of a leaf. */
typedef struct {
  double threshold;
  ${name}_index feature;
  ${name}_index next[3]; /* the links to the right, to the left, and for a missing value */$range
} ${name}_split;
"""

MEMBER_RANGE = "\n  ${name}_index first, last; /* the range of the categories that go left */"

THRESHOLD_TEST = """
static int ${name}_goes_left(const ${name}_split *split, double value) {
  return value <= split->threshold;
}
"""

MEMBER_TEST = """
static int ${name}_goes_left(const ${name}_split *split, double value) {
  long low = split->first, high = split->last;
  if (low == high) return value <= split->threshold;
  while (high - low > 1) {
    const long middle = low + (high - low) / 2;
    if (${name}_members[middle] <= value) low = middle;
    else high = middle;
  }
  return ${name}_members[low] == value;
}
"""

TABLE_TYPE = """
/* From a feature's categories to numbers. A split reads table t as the feature N_FEATURES + t. */
typedef struct {
  ${name}_index feature, first, last; /* the range of its keys and their numbers */
  $real other;                       /* for any other or missing value */
} ${name}_table;
"""

LOOK_UP = """
static void ${name}_look_up(const $real *x, $real *numbers) {
  for (int t = 0; t < $n_tables; ++t) {
    const ${rom}${name}_table *table = &${name}_tables[t];
    const $real value = x[table->feature];
    long low = table->first, high = table->last;
    while (high - low > 1) {
      const long middle = low + (high - low) / 2;
      if (${name}_keys[middle] <= value) low = middle;
      else high = middle;
    }
    numbers[t] = low < high && ${name}_keys[low] == value ? ${name}_numbers[low] : table->other;
  }
}
"""

# The words of the other parts, in a model with tables and in one without.
WITH_TABLES = {
    "look_up": "\n  $real numbers[$n_tables];\n  ${name}_look_up(x, numbers);",
    "more_parameters": ", const $real *numbers",
    "more_arguments": ", numbers",
    "read": "input < ${NAME}_N_FEATURES ? x[input] : numbers[input - ${NAME}_N_FEATURES]",
}
WITHOUT_TABLES = dict.fromkeys(WITH_TABLES, "") | {"read": "x[input]"}

WALK = """
static long ${name}_find_leaf(long tree, const double *x$more_parameters) {
  long link = ${name}_roots[tree];
  while (link >= 0) {
    const ${name}_split *split = &${name}_splits[link];
    const long input = split->feature;
    const double value = $read;
    link = split->next[${name}_goes_left(split, value) + 2 * (value != value)];
  }
  return -1 - link;
}
"""

LEADS = """
/* Whether one class leads all others by more than `margin`. */
static int ${name}_leads(const int32_t *sums, int32_t margin) {
  int32_t first = 0, second = 0;
  for (int k = 0; k < ${NAME}_N_CLASSES; ++k)
    if (sums[k] > first) second = first, first = sums[k];
    else if (sums[k] > second) second = sums[k];
  return first - second > margin;
}
"""
# A forest's label is known once the trees that remain cannot overturn the lead.
STOP_OF_TWO = """
  if (label_only && (total > $margin || total < -$margin)) {
    sums[0] = total;
    return;
  }"""
STOP_OF_MANY = "\n  if (label_only && ${name}_leads(sums, $margin)) return;"

WALK_TO_RANKS = """
  for (long tree = 0; tree < $n_trees; ++tree)
    ranks[tree] = ${name}_ranks[${name}_find_leaf(tree, x$more_arguments)];"""

MEDIAN = """
/* The least value at which the trees' weights, in order of value, reach half of their total. */
$real ${name}_predict(const $real *x) {
  ${name}_index ranks[$n_trees];
  long low = 0, high = $last;$look_up$rank_trees
  while (low < high) {
    const long middle = low + (high - low) / 2;
    $weight reached = 0;
    for (long tree = 0; tree < $n_trees; ++tree)
      reached += (ranks[tree] <= middle) * ${name}_weights[tree];
    if (reached >= $half) high = middle;
    else low = middle + 1;
  }
  return ${name}_values[low];
}
"""

ADD_TREES = """
static void ${name}_add_trees(const $real *x, $sum *sums, int label_only) {
  (void)label_only;$look_up$body
}
"""

REGRESS = """
$real ${name}_predict(const $real *x) {
  $real sum = 0;
  ${name}_add_trees(x, &sum, 0);
  return $result;
}
"""

WALK_TO_ONE = """
  for (long tree = 0; tree < $n_walked; ++tree)
    sums[0] += ${name}_amounts[${name}_find_leaf(tree, x$more_arguments)];"""
WALK_TO_MANY = """
  for (long tree = 0; tree < $n_walked; ++tree) {
    const long leaf = ${name}_find_leaf(tree, x$more_arguments);
    $add_leaf
  }"""
ADD_VOTE = "sums[${name}_columns[leaf]] += ${name}_amounts[leaf];"
ADD_ENTRIES = """\
for (long k = ${name}_entry_start[leaf]; k < ${name}_entry_start[leaf + 1]; ++k)
      sums[${name}_columns[k]] += ${name}_amounts[k];"""
ADD_BASE = "\n  for (int k = 0; k < ${NAME}_N_CLASSES; ++k) sums[k] += ${name}_base_score[k];"

CLASSIFY = """
/* One sum per class. Those that tie for the top are made equal, and the first of them wins. */
static int ${name}_add_up(const $real *x, $sum *sums, int label_only) {
  $sum top;
  int winner = 0;
  for (int k = 0; k < ${NAME}_N_CLASSES; ++k) sums[k] = 0;
  ${name}_add_trees(x, sums + (${NAME}_N_CLASSES - ${NAME}_N_SCORES), label_only);$add_base
  top = sums[0];
  for (int k = 0; k < ${NAME}_N_CLASSES; ++k) top = sums[k] > top ? sums[k] : top;
  for (int k = ${NAME}_N_CLASSES - 1; k >= 0; --k)
    if (sums[k] >= top - $tolerance) {
      sums[k] = top;
      winner = k;
    }
  return winner;
}

int ${name}_class_index(const $real *x) {
  $sum sums[${NAME}_N_CLASSES];
  return ${name}_add_up(x, sums, 1);
}

${name}_label ${name}_predict(const $real *x) { return ${name}_labels[${name}_class_index(x)]; }

void ${name}_raw_score(const $real *x, $real *scores) {
  $sum sums[${NAME}_N_CLASSES];
  ${name}_add_up(x, sums, 0);
  for (int k = 0; k < ${NAME}_N_SCORES; ++k) scores[k] = $score;
}
"""

EXP = """
/* exp(x) for x within 700 of 0, without a maths library: 2^-n exp(r), with r within 0.35 of 0. */
static $real ${name}_exp($real x) {
  $real result = 1, factor = x > 0 ? 2 : 0.5$f, r;
  int n;
  x = x < -700 ? -700 : x > 700 ? 700 : x;
  n = (int)((x > 0 ? -0.5$f : 0.5$f) - x * 1.4426950408889634$f);
  r = (x + ($real)n * $ln2_high) + ($real)n * $ln2_low;
  for (int k = $exp_terms; k > 0; --k) result = 1 + result * (r / ($real)k);
  for (; n; n /= 2, factor *= factor)
    if (n % 2) result *= factor;
  return result;
}
"""

SOFTMAX = """
void ${name}_predict_proba(const $real *x, $real *probabilities) {
  $sum sums[${NAME}_N_CLASSES];
  $real total = 0;
  const int winner = ${name}_add_up(x, sums, 0);
  for (int k = 0; k < ${NAME}_N_CLASSES; ++k) {
    $real deficit = $deficit;
    /* A class that is behind stays behind, however small the scale. */
    if (sums[k] < sums[winner] && deficit < $least_deficit) deficit = $least_deficit;
    total += probabilities[k] = $mask${name}_exp(-deficit);
  }
  for (int k = 0; k < ${NAME}_N_CLASSES; ++k) probabilities[k] /= total;
}
"""

MEAN_SHARES = """
void ${name}_predict_proba(const $real *x, $real *probabilities) {
  $sum sums[${NAME}_N_CLASSES];
  ${name}_add_up(x, sums, 0);
  for (int k = 0; k < ${NAME}_N_CLASSES; ++k) probabilities[k] = $share;
}
"""

CLOSING = """
#if defined(__clang__) && __clang_major__ >= 12
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wignored-pragmas"
#pragma float_control(pop)
#pragma clang diagnostic pop
#endif
#endif
"""
