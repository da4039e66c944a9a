// A row of any pixel format is a run of fields of one size, which take turns among the components.
// The includer's kVariant says how, with the constants of arguments.inc.

const int kOrder = kVariant & kFieldOrders;
const bool kIsRgb = kOrder == kRgbFields || kOrder == kRgbaFields;
const bool kIsBlueFirst = (kVariant & kBlueFirstFields) != 0;
const bool kIsFloat = (kVariant & (kHalfFloatFields | kSingleFloatFields)) != 0;
const int kFieldBits = (kVariant & kByteFields) != 0          ? 8
                       : (kVariant & kTenBitFields) != 0      ? 10
                       : (kVariant & kSingleFloatFields) != 0 ? 32
                                                              : 16;
const int kFieldsPerPixel = kOrder == kPlaneFields  ? 1
                            : kOrder == kRgbFields  ? 3
                            : kOrder == kRgbaFields ? 4
                                                    : 2;
// The two bits that three fields of 10 leave over are RGB10A2's alpha.
const int kFieldsPerWord = kFieldBits == 10 && kIsRgb ? 4 : 32 / kFieldBits;
