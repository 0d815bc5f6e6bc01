// The rules that only described operators have.
#pragma once

#include "harness/base/rules.h"

namespace opconform::harness::rules {

inline constexpr std::string_view kConversionTables =
    "API pages, return codes of phase 1; the vendor's tables of promotion and conversion";

// These hold for an operator whose description lists them under `refuses`.
inline constexpr Rule kNoPromotion{"dtype.no-promotion", kRequired, kStatusInvalid,
                                   "Arguments whose dtypes cannot be promoted to one give 161002.", kConversionTables};
inline constexpr Rule kPromotedDType{"dtype.promoted", kRequired, kStatusInvalid,
                                     "Inputs that promote to a dtype outside the page's list give 161002.",
                                     kConversionTables};
inline constexpr Rule kImpossibleCast{
    "dtype.impossible-cast", kRequired, kStatusInvalid,
    "A BOOL output for a result that is not BOOL, or an integer output for a complex result, gives 161002.",
    kConversionTables};
inline constexpr Rule kScalarCast{
    "dtype.scalar-cast", kRequired, kStatusInvalid,
    "A floating scalar that must be converted to BOOL, or a complex one to an integer, gives 161002.",
    kConversionTables};
inline constexpr Rule kNoBroadcast{"shape.no-broadcast", kRequired, kStatusInvalid,
                                   "Inputs whose shapes cannot be broadcast give 161002.", kErrorTables};

inline constexpr Rule kScalarDTypeOpen{
    "dtype.scalar-unstated", kOpen, kStatusSuccess,
    "A scalar of a dtype that the page does not list, or that only some products can promote, may be refused.",
    kParameterTables};
inline constexpr Rule kLargeScalar{
    "attribute.beyond-dtype", kOpen, kStatusSuccess,
    "A finite scalar that the tensors' dtype cannot hold may be refused. To take it for another value is a deviation.",
    "The page does not say whether the scalar is converted to that dtype"};
// For operators that name their axes.
inline constexpr Rule kShapeRelation{"shape.relation", kRequired, kStatusInvalid,
                                     "Shapes that do not fit the description's axes give 161002.", kErrorTables};
inline constexpr Rule kTilingError{"shape.tiling-error", kRequired, 561002,
                                   "Shapes that do not fit the description's axes give 561002.", kErrorTables};
inline constexpr Rule kListedRank{"shape.listed-rank", kRequired, kStatusInvalid,
                                  "A rank that the page does not list gives 161002.", kErrorTables};
inline constexpr Rule kShapeNotOffered{"shape.not-offered", kOpen, kStatusSuccess,
                                       "A pattern of shapes that the page does not promise may be refused.",
                                       kParameterTables};
inline constexpr Rule kAttributeUnlisted{"attribute.unlisted", kOpen, kStatusSuccess,
                                         "An attribute beyond the values that the description gives may be refused.",
                                         kParameterTables};
inline constexpr Rule kNullOpen{"args.null-unstated", kOpen,
                                kStatusSuccess,       "The page does not ask for 161001 for this null pointer.",
                                kErrorTables,         true};
inline constexpr Rule kValueOutside{
    "unsafe.value",
    kOpen,
    kStatusSuccess,
    "An index outside its axis, a negative amount, or an input outside its range causes no crash or stray write.",
    kParameterTables,
    true,
    true};
inline constexpr Rule kCopies{"values.copy", kRequired, kStatusSuccess,
                              "An element that is only moved keeps every bit.", "API pages, function"};

}  // namespace opconform::harness::rules
