/*
 * libibverbs for Java: the native half of the DiSNI calls that the engine uses, and the verbs that DiSNI lacks (see
 * Native.java for their contracts). Objects are raw pointers, and a failure throws VerbsException.
 *
 * libibverbs is opened at run time, so that its absence can be told from other faults, and so that its headers are
 * enough to build for any architecture.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <infiniband/verbs.h>
#include <netinet/in.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "io_nettysmc_engine_verbs_Native.h"

#pragma GCC diagnostic ignored "-Wunused-parameter" /* JNI fixes the first two of every function. */

#define NATIVE(type, name, ...) \
    JNIEXPORT type JNICALL Java_io_nettysmc_engine_verbs_Native_##name(JNIEnv *env, jclass cls, ##__VA_ARGS__)
#define DISNI(type, name, ...)                                                       \
    JNIEXPORT type JNICALL Java_com_ibm_disni_verbs_impl_NativeDispatcher__1##name( \
        JNIEnv *env, jobject self, ##__VA_ARGS__)
#define AS(type, id) ((struct type *) (intptr_t) (id))
#define COUNT(array) ((jsize) (sizeof(array) / sizeof *(array)))

/* The exported functions are wanted, not the header's wrappers around them. */
#undef ibv_query_port
#undef ibv_reg_mr

#define FUNCTIONS(F)                                                                                         \
    F(ibv_get_device_list) F(ibv_free_device_list) F(ibv_open_device) F(ibv_close_device) F(ibv_query_device) \
    F(ibv_query_port) F(_ibv_query_gid_table) F(ibv_get_async_event) F(ibv_ack_async_event) F(ibv_alloc_pd)   \
    F(ibv_dealloc_pd) F(ibv_reg_mr) F(ibv_dereg_mr) F(ibv_create_comp_channel) F(ibv_destroy_comp_channel)    \
    F(ibv_create_cq) F(ibv_destroy_cq) F(ibv_get_cq_event) F(ibv_ack_cq_events) F(ibv_create_qp)              \
    F(ibv_modify_qp) F(ibv_destroy_qp) F(ibv_wc_status_str) F(ibv_get_pkey_index)
#define DECLARE(name) __typeof__(name) *name;
#define RESOLVE(name) &&(lib.name = dlsym(handle, #name))

static struct {
    FUNCTIONS(DECLARE)
} lib;
static jclass exception_class;
static jmethodID exception_constructor;

static void fail(JNIEnv *env, const char *call, int error) {
    jstring name = (*env)->NewStringUTF(env, call);
    jstring text = name ? (*env)->NewStringUTF(env, strerror(error)) : NULL;
    jobject exception = text ? (*env)->NewObject(env, exception_class, exception_constructor, name, error, text) : NULL;
    if (exception) {
        (*env)->Throw(env, exception);
    }
}

/* For calls that return 0 or an error number. Some providers negate it, and some return -1 and set errno. */
static int check(JNIEnv *env, const char *call, int result) {
    if (result != 0) {
        fail(env, call, result == -1 ? errno : result < 0 ? -result : result);
    }
    return result;
}

/* For calls that return an object, or NULL and set errno. */
static jlong created(JNIEnv *env, const char *call, void *object) {
    if (!object) {
        fail(env, call, errno);
    }
    return (intptr_t) object;
}

static jintArray ints(JNIEnv *env, const jint *values, jsize count) {
    jintArray array = (*env)->NewIntArray(env, count);
    if (array) {
        (*env)->SetIntArrayRegion(env, array, 0, count, values);
    }
    return array;
}

#define CHECK(function, ...) check(env, #function, lib.function(__VA_ARGS__))
#define CREATE(function, ...) created(env, #function, lib.function(__VA_ARGS__))
#define RETURN_INTS(...)           \
    jint values[] = {__VA_ARGS__}; \
    return ints(env, values, COUNT(values))

/* Loading */

/* By JNI's rule for built-in libraries, this satisfies System.loadLibrary("disni") once its name is global. */
JNIEXPORT jint JNICALL JNI_OnLoad_disni(JavaVM *vm, void *reserved) {
    return JNI_VERSION_1_8;
}

/* Makes the names global while the file still exists, since musl opens the path even of a loaded library. */
JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *vm, void *reserved) {
    Dl_info own;
    void *self = dladdr(&lib, &own) ? dlopen(own.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL) : NULL;
    return self ? JNI_VERSION_1_8 : JNI_ERR;
}

NATIVE(jstring, link, jclass exception) {
    void *handle = dlopen("libibverbs.so.1", RTLD_NOW);
    if (!(handle FUNCTIONS(RESOLVE))) {
        return (*env)->NewStringUTF(env, dlerror());
    }
    exception_class = (*env)->NewGlobalRef(env, exception);
    exception_constructor = (*env)->GetMethodID(env, exception, "<init>", "(Ljava/lang/String;ILjava/lang/String;)V");
    return NULL;
}

/* Devices */

NATIVE(jlong, getDeviceList) {
    return CREATE(ibv_get_device_list, NULL);
}

NATIVE(void, freeDeviceList, jlong list) {
    lib.ibv_free_device_list(AS(ibv_device *, list));
}

NATIVE(jstring, deviceName, jlong list, jint index) {
    struct ibv_device *device = AS(ibv_device *, list)[index];
    return device ? (*env)->NewStringUTF(env, device->name) : NULL;
}

NATIVE(jint, deviceTransport, jlong list, jint index) {
    return AS(ibv_device *, list)[index]->transport_type;
}

NATIVE(jlong, openDevice, jlong list, jint index) {
    return CREATE(ibv_open_device, AS(ibv_device *, list)[index]);
}

NATIVE(void, closeDevice, jlong context) {
    CHECK(ibv_close_device, AS(ibv_context, context));
}

NATIVE(jintArray, queryDevice, jlong context) {
    struct ibv_device_attr attr;
    if (CHECK(ibv_query_device, AS(ibv_context, context), &attr)) {
        return NULL;
    }
    RETURN_INTS(attr.max_qp_wr, attr.max_cqe, AS(ibv_context, context)->num_comp_vectors);
}

NATIVE(jintArray, queryPort, jlong context, jint port) {
    struct ibv_port_attr attr = {0};
    if (CHECK(ibv_query_port, AS(ibv_context, context), port, (struct _compat_ibv_port_attr *) &attr)) {
        return NULL;
    }
    RETURN_INTS(attr.state, attr.active_mtu, attr.link_layer, attr.lid, attr.flags);
}

NATIVE(jint, pkeyIndex, jlong context, jint port, jint pkey) {
    return lib.ibv_get_pkey_index(AS(ibv_context, context), port, htons(pkey));
}

NATIVE(jint, queryGidTable, jlong context, jobject entries) {
    size_t size = sizeof(struct ibv_gid_entry);
    ssize_t count = lib._ibv_query_gid_table(AS(ibv_context, context), (*env)->GetDirectBufferAddress(env, entries),
                                             (*env)->GetDirectBufferCapacity(env, entries) / size, 0, size);
    if (count < 0) {
        fail(env, "ibv_query_gid_table", -count);
    }
    return count;
}

NATIVE(jint, asyncFd, jlong context) {
    return AS(ibv_context, context)->async_fd;
}

NATIVE(void, setNonBlocking, jint fd) {
    check(env, "fcntl", fcntl(fd, F_SETFL, O_NONBLOCK));
}

NATIVE(jboolean, takeAsyncEvent, jlong context, jobject event) {
    int result = lib.ibv_get_async_event(AS(ibv_context, context), (*env)->GetDirectBufferAddress(env, event));
    if (result && errno != EAGAIN) {
        fail(env, "ibv_get_async_event", errno);
    }
    return result == 0;
}

NATIVE(void, ackAsyncEvent, jobject event) {
    lib.ibv_ack_async_event((*env)->GetDirectBufferAddress(env, event));
}

/* Completion queues */

NATIVE(jint, channelFd, jlong channel) {
    return AS(ibv_comp_channel, channel)->fd;
}

NATIVE(jint, cqSize, jlong cq) {
    return AS(ibv_cq, cq)->cqe;
}

NATIVE(jlong, takeCqEvent, jlong channel) {
    struct ibv_cq *cq;
    void *cq_context;
    if (lib.ibv_get_cq_event(AS(ibv_comp_channel, channel), &cq, &cq_context)) {
        if (errno != EAGAIN) {
            fail(env, "ibv_get_cq_event", errno);
        }
        return 0;
    }
    lib.ibv_ack_cq_events(cq, 1);
    return (intptr_t) cq;
}

NATIVE(jstring, statusText, jint status) {
    return (*env)->NewStringUTF(env, lib.ibv_wc_status_str(status));
}

/* Queue pairs */

NATIVE(jlong, createQp, jlong pd, jlong cq, jintArray capacity) {
    jint wanted[3];
    (*env)->GetIntArrayRegion(env, capacity, 0, COUNT(wanted), wanted);
    struct ibv_qp_init_attr attr = {
        .send_cq = AS(ibv_cq, cq),
        .recv_cq = AS(ibv_cq, cq),
        .cap = {.max_send_wr = wanted[0], .max_recv_wr = wanted[1], .max_send_sge = 1, .max_recv_sge = 1,
                .max_inline_data = wanted[2]},
        .qp_type = IBV_QPT_RC,
    };
    jlong qp = CREATE(ibv_create_qp, AS(ibv_pd, pd), &attr);
    if (qp) {
        jint granted[] = {attr.cap.max_send_wr, attr.cap.max_recv_wr, attr.cap.max_inline_data};
        (*env)->SetIntArrayRegion(env, capacity, 0, COUNT(granted), granted);
    }
    return qp;
}

NATIVE(jint, qpNumber, jlong qp) {
    return AS(ibv_qp, qp)->qp_num;
}

NATIVE(void, toInit, jlong qp, jint port, jint pkey_index) {
    struct ibv_qp_attr attr = {.qp_state = IBV_QPS_INIT, .port_num = port, .pkey_index = pkey_index,
                               .qp_access_flags = IBV_ACCESS_REMOTE_WRITE};
    int mask = IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS;
    check(env, "ibv_modify_qp(INIT)", lib.ibv_modify_qp(AS(ibv_qp, qp), &attr, mask));
}

NATIVE(void, toReadyToReceive, jlong qp, jint port, jboolean global, jint gid_index, jbyteArray peer_gid, jint peer_lid,
       jint peer_qp, jint peer_psn, jint mtu, jint rnr_timer, jint hop_limit, jint traffic_class, jint service_level) {
    struct ibv_qp_attr attr = {
        .qp_state = IBV_QPS_RTR,
        .path_mtu = mtu,
        .dest_qp_num = peer_qp,
        .rq_psn = peer_psn,
        .max_dest_rd_atomic = 1,
        .min_rnr_timer = rnr_timer,
        .ah_attr = {.is_global = global, .dlid = peer_lid, .port_num = port, .sl = service_level,
                    .grh = {.sgid_index = gid_index, .hop_limit = hop_limit, .traffic_class = traffic_class}},
    };
    (*env)->GetByteArrayRegion(env, peer_gid, 0, sizeof(union ibv_gid), (jbyte *) attr.ah_attr.grh.dgid.raw);
    int mask = IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN
               | IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER;
    check(env, "ibv_modify_qp(RTR)", lib.ibv_modify_qp(AS(ibv_qp, qp), &attr, mask));
}

NATIVE(void, toReadyToSend, jlong qp, jint psn, jint ack_timeout, jint retries, jint rnr_retries) {
    struct ibv_qp_attr attr = {.qp_state = IBV_QPS_RTS, .sq_psn = psn, .timeout = ack_timeout, .retry_cnt = retries,
                               .rnr_retry = rnr_retries, .max_rd_atomic = 1};
    int mask = IBV_QP_STATE | IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY
               | IBV_QP_MAX_QP_RD_ATOMIC;
    check(env, "ibv_modify_qp(RTS)", lib.ibv_modify_qp(AS(ibv_qp, qp), &attr, mask));
}

NATIVE(void, toError, jlong qp) {
    struct ibv_qp_attr attr = {.qp_state = IBV_QPS_ERR};
    check(env, "ibv_modify_qp(ERR)", lib.ibv_modify_qp(AS(ibv_qp, qp), &attr, IBV_QP_STATE));
}

NATIVE(void, destroyQp, jlong qp) {
    CHECK(ibv_destroy_qp, AS(ibv_qp, qp));
}

/* DiSNI's native methods. It lays out work requests and completions itself, from the sizes given here. */

DISNI(jint, getVersion) { return 32; }
DISNI(jint, getSockAddrInSize) { return sizeof(struct sockaddr_in); }
DISNI(jint, getIbvRecvWRSize) { return sizeof(struct ibv_recv_wr); }
DISNI(jint, getIbvSendWRSize) { return sizeof(struct ibv_send_wr); }
DISNI(jint, getIbvSgeSize) { return sizeof(struct ibv_sge); }
DISNI(jint, getIbvWCSize) { return sizeof(struct ibv_wc); }
DISNI(jint, getRemoteAddressOffset) { return offsetof(struct ibv_send_wr, wr.rdma.remote_addr); }
DISNI(jint, getRKeyOffset) { return offsetof(struct ibv_send_wr, wr.rdma.rkey); }

/* Every other use of DiSNI starts here, so this is where an application learns what it lacks. */
DISNI(jlong, createEventChannel) {
    jclass exception = (*env)->FindClass(env, "java/io/IOException");
    if (exception) {
        (*env)->ThrowNew(env, exception,
                         "DiSNI is running on netty-transport-smc's native library, which has no connection manager. "
                         "To use DiSNI directly, put its own libdisni.so on java.library.path");
    }
    return -1;
}

DISNI(jlong, allocPd, jlong context) {
    return CREATE(ibv_alloc_pd, AS(ibv_context, context));
}

DISNI(jint, getPdHandle, jlong pd) {
    return AS(ibv_pd, pd)->handle;
}

DISNI(jint, deallocPd, jlong pd) {
    return CHECK(ibv_dealloc_pd, AS(ibv_pd, pd));
}

DISNI(jlong, regMr, jlong pd, jlong address, jint length, jint access, jlong lkey, jlong rkey, jlong handle) {
    jlong mr = CREATE(ibv_reg_mr, AS(ibv_pd, pd), (void *) (intptr_t) address, length, access);
    if (mr) {
        *(uint32_t *) (intptr_t) lkey = AS(ibv_mr, mr)->lkey;
        *(uint32_t *) (intptr_t) rkey = AS(ibv_mr, mr)->rkey;
        *(uint32_t *) (intptr_t) handle = AS(ibv_mr, mr)->handle;
    }
    return mr;
}

DISNI(void, deregMr, jlong mr) {
    CHECK(ibv_dereg_mr, AS(ibv_mr, mr));
}

DISNI(jlong, createCompChannel, jlong context) {
    return CREATE(ibv_create_comp_channel, AS(ibv_context, context));
}

DISNI(jint, destroyCompChannel, jlong channel) {
    return CHECK(ibv_destroy_comp_channel, AS(ibv_comp_channel, channel));
}

DISNI(jlong, createCQ, jlong context, jlong channel, jint size, jint vector) {
    return CREATE(ibv_create_cq, AS(ibv_context, context), size, NULL, AS(ibv_comp_channel, channel), vector);
}

DISNI(jint, destroyCQ, jlong cq) {
    return CHECK(ibv_destroy_cq, AS(ibv_cq, cq));
}

DISNI(jint, reqNotifyCQ, jlong cq, jint solicited_only) {
    return check(env, "ibv_req_notify_cq", ibv_req_notify_cq(AS(ibv_cq, cq), solicited_only));
}

DISNI(jint, pollCQ, jlong cq, jint count, jlong completions) {
    int polled = ibv_poll_cq(AS(ibv_cq, cq), count, AS(ibv_wc, completions));
    if (polled < 0) {
        fail(env, "ibv_poll_cq", EIO); /* Providers agree on no code for this. */
    }
    return polled;
}

DISNI(void, postSend, jlong qp, jlong requests) {
    struct ibv_send_wr *first = AS(ibv_send_wr, requests), *refused;
    /* DiSNI points an empty list past its buffer, and irdma reads the first segment of any list that is not null. */
    first->sg_list = first->num_sge ? first->sg_list : NULL;
    check(env, "ibv_post_send", ibv_post_send(AS(ibv_qp, qp), first, &refused));
}

DISNI(void, postRecv, jlong qp, jlong requests) {
    struct ibv_recv_wr *refused;
    check(env, "ibv_post_recv", ibv_post_recv(AS(ibv_qp, qp), AS(ibv_recv_wr, requests), &refused));
}
