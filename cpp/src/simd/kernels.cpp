// Compiled once per instruction set, which ADABOOST_CPP_ISA names.
#include "simd/histogram_kernels.hpp"
#include "simd/output_kernels.hpp"
#include "simd/predict_kernels.hpp"
#include "simd/row_kernels.hpp"
#include "simd/scan_kernel.hpp"

#define ADABOOST_CPP_JOIN(a, b) a##b
#define ADABOOST_CPP_TABLE(isa) ADABOOST_CPP_JOIN(kernels_, isa)
#define ADABOOST_CPP_QUOTE(text) #text
#define ADABOOST_CPP_NAME(isa) ADABOOST_CPP_QUOTE(isa)

namespace adaboost_cpp {

extern const Kernels ADABOOST_CPP_TABLE(ADABOOST_CPP_ISA) = {
    .name = ADABOOST_CPP_NAME(ADABOOST_CPP_ISA),
#if defined(__AVX512VL__)
    .register_bytes = 64,
#elif defined(__AVX2__)
    .register_bytes = 32,
#else
    .register_bytes = 16,
#endif
    .map_floats = map_cells<float, std::uint32_t>,
    .map_doubles = map_cells<double, std::uint64_t>,
    .scan = scan_cells,
    .add_rows = add_rows,
    .spread = spread,
    .gather_packed = gather_packed,
    .unpack = unpack,
    .subtract = subtract,
    .rank = rank,
    .mask_codes = mask_codes,
    .descend = descend,
    .count_bits = count_bits,
    .select_rows = select_rows,
    .exp = apply<exp_of>,
    .log = apply<log_of>,
    .code_floats = code_values<float, std::int32_t>,
    .code_doubles = code_values<double, std::int64_t>,
    .route = route,
    .add_tables = add_tables,
    .median_rank = median_rank,
    .settle = settle,
    .softmax = softmax,
    .top_classes = top_classes,
};

}  // namespace adaboost_cpp
