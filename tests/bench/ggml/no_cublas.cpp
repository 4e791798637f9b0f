// Lets libggml-cuda load without cuBLAS, which none of the chosen operations calls.
#define ABSENT(name) extern "C" void cublas##name() { __builtin_trap(); }

ABSENT(Create_v2)
ABSENT(Destroy_v2)
ABSENT(GemmBatchedEx)
ABSENT(GemmEx)
ABSENT(GemmStridedBatchedEx)
ABSENT(GetStatusString)
ABSENT(SetMathMode)
ABSENT(SetStream_v2)
ABSENT(Sgemm_v2)
ABSENT(StrsmBatched)
