// Each block takes a share of the rows, and computes in float.
#include "kernel_operator.h"
#include "rms_norm_tiling.h"

using namespace AscendC;

template <typename T, bool isSplit>
class RmsNormKernel {
public:
    __aicore__ RmsNormKernel(GM_ADDR x, GM_ADDR gamma, GM_ADDR y, GM_ADDR rstd, const RmsNormTiling& tiling)
        : tiling(tiling)
    {
        xGm.SetGlobalBuffer((__gm__ T*)x);
        gammaGm.SetGlobalBuffer((__gm__ T*)gamma);
        yGm.SetGlobalBuffer((__gm__ T*)y);
        rstdGm.SetGlobalBuffer((__gm__ float*)rstd);
        pipe.InitBuffer(in, 1, tiling.tile * sizeof(T));
        pipe.InitBuffer(out, 1, tiling.tile * sizeof(T));
        pipe.InitBuffer(rstdOut, 1, 32);
        pipe.InitBuffer(valueBuffer, tiling.tile * sizeof(float));
        pipe.InitBuffer(workBuffer, tiling.tile * sizeof(float));
        pipe.InitBuffer(sumBuffer, 32);
    }

    __aicore__ void Process()
    {
        const uint64_t end = tiling.rows * (GetBlockIdx() + 1) / GetBlockNum();
        for (uint64_t row = tiling.rows * GetBlockIdx() / GetBlockNum(); row < end; ++row) {
            Scale(row * tiling.columns, Rstd(row));
        }
    }

private:
    __aicore__ float Rstd(uint64_t row)
    {
        LocalTensor<float> values = valueBuffer.Get<float>(), work = workBuffer.Get<float>();
        LocalTensor<float> sum = sumBuffer.Get<float>();
        float total = 0;
        for (uint32_t first = 0; first < tiling.columns; first += tiling.tile) {
            const uint32_t count = min(tiling.tile, tiling.columns - first);
            Load(values, xGm[row * tiling.columns + first], count);
            Mul(work, values, values, count);
            ReduceSum(sum, work, work, count);
            total += sum.GetValue(0);
        }
        const float rstd = 1 / sqrt(total / (int32_t)tiling.columns + tiling.epsilon);

        LocalTensor<float> result = rstdOut.AllocTensor<float>();
        Duplicate(result, rstd, 1);
        rstdOut.EnQue(result);
        result = rstdOut.DeQue<float>();
        DataCopyPad(rstdGm[row], result, DataCopyExtParams{1, sizeof(float), 0, 0, 0});
        rstdOut.FreeTensor(result);
        return rstd;
    }

    __aicore__ void Scale(uint64_t start, float rstd)
    {
        LocalTensor<float> values = valueBuffer.Get<float>(), gamma = workBuffer.Get<float>();
        for (uint32_t first = 0; first < tiling.columns; first += tiling.tile) {
            const uint32_t count = min(tiling.tile, tiling.columns - first);
            if constexpr (isSplit) {
                Load(values, xGm[start + first], count);
            }
            Load(gamma, gammaGm[first], count);
            Muls(values, values, rstd, count);
            Mul(values, values, gamma, count);

            LocalTensor<T> result = out.AllocTensor<T>();
            Convert(result, values, count);
            out.EnQue(result);
            result = out.DeQue<T>();
            DataCopyPad(yGm[start + first], result, Row(count));
            out.FreeTensor(result);
        }
    }

    __aicore__ void Load(const LocalTensor<float>& to, const GlobalTensor<T>& from, uint32_t count)
    {
        LocalTensor<T> read = in.AllocTensor<T>();
        DataCopyPad(read, from, Row(count), DataCopyPadExtParams<T>{});
        in.EnQue(read);
        read = in.DeQue<T>();
        Convert(to, read, count);
        in.FreeTensor(read);
    }

    template <typename To, typename From>
    __aicore__ static void Convert(const LocalTensor<To>& to, const LocalTensor<From>& from, uint32_t count)
    {
        if constexpr (sizeof(To) == sizeof(From)) {
            Copy(to, from, count);
        } else {
            Cast(to, from, sizeof(To) > sizeof(From) ? RoundMode::CAST_NONE : RoundMode::CAST_RINT, count);
        }
    }

    __aicore__ static DataCopyExtParams Row(uint32_t count) { return {1, (uint32_t)(count * sizeof(T)), 0, 0, 0}; }

    const RmsNormTiling& tiling;
    GlobalTensor<T> xGm, gammaGm, yGm;
    GlobalTensor<float> rstdGm;
    TPipe pipe;
    TQue<TPosition::VECIN, 1> in;
    TQue<TPosition::VECOUT, 1> out, rstdOut;
    TBuf<> valueBuffer, workBuffer, sumBuffer;
};

extern "C" __global__ __aicore__ void rms_norm(GM_ADDR x, GM_ADDR gamma, GM_ADDR y, GM_ADDR rstd, GM_ADDR workspace,
    GM_ADDR tiling)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    REGISTER_TILING_DEFAULT(RmsNormTiling);
    GET_TILING_DATA(plan, tiling);
    if (TILING_KEY_IS(ROW_FITS)) {
        RmsNormKernel<DTYPE_X, false>(x, gamma, y, rstd, plan).Process();
    } else if (TILING_KEY_IS(ROW_IS_SPLIT)) {
        RmsNormKernel<DTYPE_X, true>(x, gamma, y, rstd, plan).Process();
    }
}
