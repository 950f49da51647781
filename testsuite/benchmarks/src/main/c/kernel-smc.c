/*
 * The two things that the benchmarks ask of the kernel's SMC, by generic netlink. Debian 12 has no smc-tools.
 *
 *   kernel-smc set-up INTERFACE DEVICE   lets connections over the interface use SMC-R version 2 on the device
 *   kernel-smc sent                      prints the bytes that SMC-R has carried, which leave out any fallback's
 */
#include <linux/genetlink.h>
#include <linux/smc.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

static struct {
    struct nlmsghdr header;
    struct genlmsghdr generic;
    char attributes[16384];
} message;

static void begin(int family, int command, int flags) {
    memset(&message, 0, sizeof message);
    message.header = (struct nlmsghdr) {NLMSG_LENGTH(GENL_HDRLEN), family, NLM_F_REQUEST | flags, 0, 0};
    message.generic = (struct genlmsghdr) {command, 1, 0};
}

static void add(int type, const void *value, size_t length) {
    struct nlattr *attribute = (void *) ((char *) &message + message.header.nlmsg_len);
    *attribute = (struct nlattr) {NLA_HDRLEN + length, type};
    memcpy(attribute + 1, value, length);
    message.header.nlmsg_len += NLA_ALIGN(attribute->nla_len);
}

static void add_text(int type, const char *text) {
    add(type, text, strlen(text) + 1);
}

/* Replaces the message with the kernel's first answer. */
static void ask(const char *what) {
    int fd = socket(AF_NETLINK, SOCK_RAW, NETLINK_GENERIC);
    if (send(fd, &message, message.header.nlmsg_len, 0) < 0 || recv(fd, &message, sizeof message, 0) < 0) {
        perror(what);
        exit(1);
    }
    int error = message.header.nlmsg_type == NLMSG_ERROR ? ((struct nlmsgerr *) &message.generic)->error : 0;
    if (error) {
        fprintf(stderr, "%s: %s. It needs root, and the module smc\n", what, strerror(-error));
        exit(1);
    }
}

/* An attribute within another, or within the message if that is null. */
static struct nlattr *find(struct nlattr *outer, int type) {
    char *at = outer ? (char *) (outer + 1) : message.attributes;
    char *end = outer ? (char *) outer + outer->nla_len : (char *) &message + message.header.nlmsg_len;
    for (; at < end; at += NLA_ALIGN(((struct nlattr *) at)->nla_len)) {
        if ((((struct nlattr *) at)->nla_type & NLA_TYPE_MASK) == type) {
            return (struct nlattr *) at;
        }
    }
    fprintf(stderr, "The kernel's answer lacks attribute %d\n", type);
    exit(1);
}

static int family_of(const char *name) {
    begin(GENL_ID_CTRL, CTRL_CMD_GETFAMILY, 0);
    add_text(CTRL_ATTR_FAMILY_NAME, name);
    ask(name);
    return *(uint16_t *) (find(NULL, CTRL_ATTR_FAMILY_ID) + 1);
}

int main(int count, char **words) {
    if (count == 4 && strcmp(words[1], "set-up") == 0) {
        begin(family_of(SMCR_GENL_FAMILY_NAME), SMC_PNETID_ADD, NLM_F_ACK);
        add_text(SMC_PNETID_NAME, "BENCH");
        add_text(SMC_PNETID_ETHNAME, words[2]);
        add_text(SMC_PNETID_IBNAME, words[3]);
        ask("Adding a PNET ID");
        begin(family_of(SMC_GENL_FAMILY_NAME), SMC_NETLINK_ADD_UEID, NLM_F_ACK);
        add_text(SMC_NLA_EID_TABLE_ENTRY, "BENCH                           "); /* It must have 32 characters. */
        ask("Adding an EID");
    } else if (count == 2 && strcmp(words[1], "sent") == 0) {
        begin(family_of(SMC_GENL_FAMILY_NAME), SMC_NETLINK_GET_STATS, NLM_F_DUMP);
        ask("Reading the counters");
        struct nlattr *smcr = find(find(NULL, SMC_GEN_STATS), SMC_NLA_STATS_SMCR_TECH);
        unsigned long long bytes;
        memcpy(&bytes, find(smcr, SMC_NLA_STATS_T_TX_BYTES) + 1, sizeof bytes);
        printf("%llu\n", bytes);
    } else {
        fprintf(stderr, "Usage: kernel-smc set-up INTERFACE DEVICE | sent\n");
        return 64;
    }
    return 0;
}
