package io.nettysmc.doctor;

import io.nettysmc.channel.Smc;
import io.nettysmc.engine.doctor.DoctorCommand;
import io.nettysmc.engine.doctor.Findings;
import io.nettysmc.engine.doctor.Findings.Outcome;

/** The command line. It needs only the transport's own jars: {@code java -cp ... io.nettysmc.doctor.Doctor --help}. */
public final class Doctor {
    private Doctor() {}

    /** Examines this host, prints the findings, and exits. */
    public static void main(String[] args) {
        System.exit(DoctorCommand.run(args, Doctor::load));
    }

    private static boolean load(Findings findings) {
        Throwable cause = Smc.unavailabilityCause();
        if (cause == null) {
            findings.add("libraries", Outcome.OK, "Netty is one release of 4.2, and the native library has loaded");
        } else {
            findings.add("libraries", Outcome.FAILED, cause.getMessage());
        }
        return cause == null;
    }
}
