/* The words for the statuses that the stand-in gives. */
#include <infiniband/verbs.h>

const char *ibv_wc_status_str(enum ibv_wc_status status) {
    switch (status) {
        case IBV_WC_SUCCESS: return "success";
        case IBV_WC_LOC_LEN_ERR: return "local length error";
        case IBV_WC_LOC_PROT_ERR: return "local protection error";
        case IBV_WC_WR_FLUSH_ERR: return "work request flushed";
        case IBV_WC_REM_INV_REQ_ERR: return "remote invalid request error";
        case IBV_WC_REM_ACCESS_ERR: return "remote access error";
        case IBV_WC_REM_OP_ERR: return "remote operation error";
        case IBV_WC_RETRY_EXC_ERR: return "transport retry counter exceeded";
        case IBV_WC_RNR_RETRY_EXC_ERR: return "RNR retry counter exceeded";
        default: return "unknown";
    }
}
